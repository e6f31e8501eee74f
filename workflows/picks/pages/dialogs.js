// The dialogs: a veto's scope and reason, a confirmation, and the large view with its reasons.

import { get } from "./api.js";
import { commandButton, fileName, picture } from "./cards.js";
import { byId, figure, fill, make, message } from "./elements.js";

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("mousedown", event => event.target === dialog && dialog.close());
}

function agreed(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise(resolve => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export function confirmed(title, text, verb) {
  const dialog = byId("confirm-dialog");
  fill(dialog.querySelector("h2"), title);
  fill(dialog.querySelector("p"), message(text));
  fill(dialog.querySelector("button span"), verb);
  return agreed(dialog);
}

// Resolves to the veto's task and reason, or to null if it is called off.
export async function askAboutVeto(card, task) {
  const dialog = byId("veto-dialog");
  const { scope, reason } = dialog.querySelector("form").elements;
  fill(byId("veto-title"), `Veto ${fileName(card)}`);
  fill(byId("veto-here").querySelector("span"), `For ${task} only `, make("kbd", {}, "↑"));
  byId("veto-here").hidden = !task;
  scope.value = task ? "task" : "all";
  reason.value = "";
  reason.onkeydown = event => {
    if (event.key === "ArrowDown") scope.value = "all";
    if (event.key === "ArrowUp" && task) scope.value = "task";
  };
  if (!(await agreed(dialog))) return null;
  return { task: scope.value === "task" ? task : null, reason: reason.value };
}

// Shows a card's element at full size. The arrows go on to the cards beside it. `act` takes an action.
export function view(element, act) {
  const viewer = byId("viewer");
  const { card, commands } = element;
  const all = [...document.querySelectorAll("main > :not([hidden]) .card")];
  const step = (label, key, neighbour) => {
    const button = make("button", { disabled: !neighbour, title: label, ariaLabel: label }, key === "arrowleft" ? "←" : "→");
    button.onclick = () => view(neighbour, act);
    button.dataset.key = key;
    return button;
  };
  const closingFirst = command => ({ ...command, run: () => (viewer.close(), command.run()) });
  const details = make("div.details", {}, make("p.quiet", {}, "Looking it up…"));
  viewer.close();
  element.focus();
  fill(
    viewer,
    make("div.large", {}, picture(card, "picture")),
    make(
      "aside",
      { tabIndex: -1, autofocus: true },
      make(
        "div.steps",
        {},
        step("Previous image", "arrowleft", all[all.indexOf(element) - 1]),
        step("Next image", "arrowright", all[all.indexOf(element) + 1]),
        make("button", { onclick: () => viewer.close() }, "Close ", make("kbd", {}, "Esc")),
      ),
      make("h2", {}, card.path),
      make("div.buttons", {}, commands.map(command => commandButton(closingFirst(command), true))),
      details,
    ),
  );
  viewer.showModal();
  get("file", { source: card.source, path: card.path }).then(
    file => fill(details, aboutFile(file, act)),
    error => fill(details, make("p.alert", {}, message(error.message))),
  );
}

function aboutFile({ card, size, license, author, kept_copy, verdicts, steers }, act) {
  const facts = [size && size.map(figure).join(" × "), license || "no licence", author && `by ${author}`, card.source];
  const pin = (task, slot) => {
    byId("viewer").close();
    act({ kind: "pin", task, slot, image: card.image });
  };
  const row = ({ task, slot, fit, outcome, reason }) =>
    make(
      `tr.${outcome}`,
      {},
      make("td", {}, make("a", { href: `#task/${task}`, onclick: () => byId("viewer").close() }, task)),
      make("td", {}, fit === null ? "–" : fit.toFixed(2)),
      make("td", {}, message(reason)),
      make("td", {}, outcome !== "picked" && make("button", { title: `Pin for ${task}`, onclick: () => pin(task, slot) }, "Pin")),
    );
  const heading = make("tr", {}, ["Task", "Fit", "Verdict", ""].map(title => make("th", {}, title)));
  return [
    make("p.quiet", {}, facts.filter(Boolean).join(" · ")),
    card.note && make("p.advice", {}, message(card.note)),
    kept_copy && [make("h3", {}, "The copy that was kept"), make("div.kept", {}, picture(kept_copy))],
    steers.length > 0 && [make("h3", {}, "Pins and vetoes"), make("ul", {}, steers.map(text => make("li", {}, text)))],
    verdicts.length > 0 && make("table", {}, heading, verdicts.map(row)),
  ];
}
