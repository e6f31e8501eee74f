// An image with its marks and its buttons.

import { address } from "./api.js";
import { make, message } from "./elements.js";

export const fileName = card => card.path.split("/").pop();
export const mark = (kind, text, title = "") => make(`span.mark.${kind}`, { title }, text);

export function picture(card, size = "thumbnail") {
  if (card.hidden) return make("span.blank", {}, card.hidden);
  const image = make("img", { loading: "lazy", alt: card.path, draggable: false });
  image.onerror = () => image.replaceWith(make("span.blank", {}, "The file has changed or gone"));
  image.src = address(size, { image: card.image });
  return image;
}

// Each command is { label, key, run }. The keyboard finds a command's button by its key.
export function commandButton({ label, key, run, style }, withKey = false) {
  const button = make("button", { title: `${label} (${key.toUpperCase()})`, onclick: run }, label);
  if (withKey) button.append(" ", make("kbd", {}, key.toUpperCase()));
  if (style) button.classList.add(style);
  button.dataset.key = key;
  return button;
}

export function cardElement(card, { commands, open, task = null, role = "", marks = [] }) {
  const others = card.picked_by.filter(id => id !== task);
  const buttons = commands.map(command => Object.assign(commandButton(command), { tabIndex: -1 }));
  const element = make(
    card.passed_by ? "figure.card.passed-by" : "figure.card",
    { tabIndex: 0, ariaLabel: card.path, card, commands },
    make(
      "div.frame",
      { onclick: open, title: "Enlarge, and see why (Enter)" },
      picture(card),
      role && make("span.role", {}, role),
      card.fit !== null && make("span.fit", { title: "Fit, from 0 to 1" }, card.fit.toFixed(2)),
    ),
    make(
      "figcaption",
      {},
      make("span.name", { title: card.path }, fileName(card)),
      make(
        "span.marks",
        {},
        card.pinned && mark("pinned", "pinned"),
        card.vetoed && mark("bad", "vetoed"),
        marks,
        card.usable && !card.licensed && mark("bad", "no licence", "It cannot be released without one"),
        others.map(id => mark("other", `in ${id}`, `Picked for ${id}`)),
      ),
      card.note && make("span.note", {}, message(card.note)),
    ),
    buttons.length > 0 && make("div.commands", {}, buttons),
  );
  element.dataset.path = card.path;
  return element;
}
