// The board's state, what each page shows of it, and the actions that change it.

import { address, get, post, send } from "./api.js";
import { cardElement, fileName, mark } from "./cards.js";
import { askAboutVeto, confirmed, view } from "./dialogs.js";
import { bar, byId, figure, fill, make, message, pager } from "./elements.js";
import { listenToKeys } from "./keyboard.js";

const PAGE = 24;
const ROLE_PAGE = 8; // where several roles share the column
const FILES_PAGE = 60;
const POLL_MILLISECONDS = 2000;

const state = {
  board: null,
  version: null, // of the project, when it was last drawn
  page: "task",
  task: null, // the id of the task that is open, or was last
  starts: {}, // where each list's page starts
  search: null, // { text }, { card } or { file, preview }
  swap: null, // { sample, slot, role, card }
  group: "all",
  acting: false,
  drawing: 0, // counts draws, so that a slow answer cannot overwrite a later one
};

// Drawing

async function draw({ focusOn = null } = {}) {
  const turn = ++state.drawing;
  document.body.ariaBusy = "true";
  let paint;
  try {
    const { board, can_undo } = await get("board");
    if (turn !== state.drawing) return;
    state.board = board;
    state.version = board.version;
    if (!board.tasks.some(task => task.id === state.task)) openTask(board.tasks[0]?.id);
    byId("undo").disabled = !can_undo;
    paintNavigation(board);
    const paintPage = await { task: loadTask, files: loadFiles, vetoes: loadVetoes }[state.page]();
    paint = () => (showPage(state.page, board.problem), paintPage());
  } catch (error) {
    paint = () => showPage(null, error.message);
  }
  if (turn !== state.drawing) return;
  keepingFocus(paint);
  if (focusOn) document.querySelector(focusOn)?.focus();
  document.body.ariaBusy = String(state.acting);
}

function showPage(shown, problem) {
  for (const page of ["task", "files", "vetoes"]) byId(`${page}-page`).hidden = page !== shown;
  fill(byId("problem"), message(problem));
  byId("problem").hidden = !problem;
}

// The focus stays on its image, or else goes to the card that took its place.
function keepingFocus(paint) {
  const card = document.activeElement.closest(".card");
  const list = document.activeElement.closest(".list");
  const place = list && [...list.querySelectorAll(".card")].indexOf(card);
  const scrolled = byId("picks").parentElement.scrollTop;
  paint();
  byId("picks").parentElement.scrollTop = scrolled;
  if (!list) return;
  const cards = [...(byId(list.id)?.querySelectorAll(".card") ?? [])];
  const same = cards.find(other => other.card.path === card?.card.path);
  (same ?? cards[Math.max(place, 0)] ?? cards.at(-1))?.focus({ preventScroll: Boolean(card) });
}

function paintNavigation(board) {
  const sum = key => figure(board.tasks.reduce((total, task) => total + task[key], 0));
  document.title = `${board.name}: picks`;
  fill(byId("project"), board.name);
  fill(byId("totals"), `${sum("picked")} of ${sum("quota")} picked, from ${figure(board.images)} images`);
  fill(byId("veto-count"), figure(board.vetoes));
  const line = (task, index) => [
    task.category !== board.tasks[index - 1]?.category && make("h4", {}, task.category),
    make(
      "a",
      { href: `#task/${task.id}`, title: task.id },
      make("span.name", {}, task.name),
      make(task.picked < task.quota ? "span.count.short" : "span.count", {}, `${task.picked}/${task.quota}`),
      bar(task.picked, task.quota),
    ),
  ];
  fill(byId("tasks"), board.tasks.map(line));
  const here = state.page === "task" ? `#task/${state.task}` : `#${state.page}`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === here ? "page" : null;
  document.querySelector("#tasks [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// Fetches one page of a list, and returns a function that makes its element from one for each item.
async function paged(id, size, load, pageOf = answer => answer) {
  let start = state.starts[id] ?? 0;
  let answer = await load({ start, count: size });
  if (start && !pageOf(answer).items.length) {
    start = state.starts[id] = 0;
    answer = await load({ start, count: size });
  }
  const page = pageOf(answer);
  const turn = to => {
    state.starts[id] = to;
    draw({ focusOn: `#${id} .card` });
  };
  const list = (itemElement, empty) =>
    make(
      "div.list",
      { id },
      page.items.length ? make("div.grid", {}, page.items.map(itemElement)) : make("p.empty", {}, empty),
      pager(page, start, size, turn),
    );
  return { answer, list };
}

function cardWith(card, commands, more = {}) {
  const element = cardElement(card, { commands: commands.filter(Boolean), open: () => view(element, act), ...more });
  return element;
}

// A task's page

async function loadTask() {
  const task = state.task;
  const picks = await paged("pick-list", PAGE, stretch => get("task", { task, ...stretch }), answer => answer.picks);
  const { roles } = picks.answer;
  const candidates = state.search ? await loadResults(task, roles) : await loadCandidates(task, roles);
  return () => {
    paintTask(picks.answer);
    const pickList = picks.list(pick => pickElement(pick, roles), "No picks yet. Pin a candidate, or search for one.");
    pickList.classList.toggle("bundles", roles.length > 1);
    fill(byId("picks"), pickList);
    fill(byId("candidates"), candidates);
    paintSwap();
  };
}

function paintTask({ name, suitable, example, supply }) {
  fill(byId("task-name"), name);
  fill(byId("task-id"), supply.id);
  fill(byId("suitable"), suitable, " ", make("span.quiet", {}, `For edits like “${example}”`));
  const facts = [supply.fit !== null && `mean fit ${supply.fit.toFixed(2)}`, `${figure(supply.spare)} spare`];
  fill(
    byId("quota"),
    make("strong", {}, `${figure(supply.picked)} of ${figure(supply.quota)} picked`),
    bar(supply.picked, supply.quota),
    make("span.quiet", {}, facts.filter(Boolean).join(" · ")),
  );
  const unlicensed = supply.unlicensed > 0 && `${figure(supply.unlicensed)} with no licence cannot be released.`;
  fill(byId("advice"), [...supply.advice, unlicensed].filter(Boolean).map(text => make("p.advice", {}, message(text))));
  const noText = state.board.no_text_search;
  byId("words").disabled = byId("search").querySelector("button").disabled = Boolean(noText);
  byId("no-text").hidden = !noText;
  fill(byId("no-text"), message(noText));
}

function pickElement({ pick, cards }, roles) {
  const isBundle = cards.length > 1;
  const member = card => {
    const role = isBundle ? roles[card.slot].name : "";
    const startSwap = () => swapFor({ sample: pick.id, slot: card.slot, role, card });
    const swap = isBundle && !pick.reviewed && { label: "Swap", key: "s", run: startSwap };
    const marks = [
      pick.reviewed && mark("reviewed", "reviewed", "A person has worked on it, so picking again keeps it"),
      pick.state === "failed" && mark("bad", "draft failed"),
    ];
    const element = cardWith(card, [pinning(card), vetoing(card), swap, similar(card)], { task: state.task, role, marks });
    element.classList.toggle("leaving", state.swap?.sample === pick.id && state.swap.slot === card.slot);
    return element;
  };
  return isBundle ? make("div.bundle", {}, cards.map(member)) : member(cards[0]);
}

function candidateElement(card, role = "") {
  const useInSwap = () => act({ kind: "swap", task: state.task, sample: state.swap.sample, ...placeOf(card) });
  const take = state.swap ? { label: "Use this", key: "p", run: useInSwap, style: "primary" } : pinning(card);
  const marks = [card.picked_by.includes(state.task) && !card.pinned && mark("reviewed", "picked")];
  return cardWith(card, [take, vetoing(card), similar(card)], { task: state.task, role, marks });
}

function loadCandidates(task, roles) {
  const slots = state.swap ? [state.swap.slot] : roles.map((role, slot) => slot);
  const section = async slot => {
    const role = roles[slot];
    const size = slots.length > 1 ? ROLE_PAGE : PAGE;
    const { list } = await paged(`role-${slot}`, size, stretch => get("candidates", { task, slot, ...stretch }));
    const fitting = role.candidates ? `${figure(role.candidates)} more fit` : "no more fit; these come nearest";
    return [
      make("h3", {}, roles.length > 1 ? `Next best as ${role.name} ` : "Next best ", make("span.quiet", {}, fitting)),
      wishes(role),
      list(card => candidateElement(card), "No image is left for it."),
    ];
  };
  return Promise.all(slots.map(section));
}

function wishes({ suitable, prompts, avoid, needs }) {
  const part = (title, words) => words.length > 0 && make("span", {}, make("b", {}, title), ` ${words.join(", ")} `);
  const parts = [part("Looks for", prompts), part("Avoids", avoid), part("Needs", needs)];
  return make("p.wishes", {}, suitable && make("span", {}, suitable), parts);
}

async function loadResults(task, roles) {
  const { text, card, file, preview } = state.search;
  const load = stretch => {
    const parameters = { task, slot: state.swap?.slot, text, image: card?.image, ...stretch };
    return file ? post("search", parameters, file) : get("search", parameters);
  };
  const example = preview ?? (card && address("thumbnail", { image: card.image }));
  const heading = make(
    "div.results",
    {},
    example && make("img", { src: example, alt: "", onerror: event => event.target.remove() }),
    make("h3", {}, text ? `Nearest to “${text}”` : `Most like ${file?.name ?? fileName(card)}`),
    make("button", { onclick: () => searchFor(null) }, "Back to next best ", make("kbd", {}, "Esc")),
  );
  try {
    const { list } = await paged("results", PAGE, load);
    return [heading, list(found => candidateElement(found, roles.length > 1 ? roles[found.slot].name : ""), "")];
  } catch (error) {
    return [heading, make("p.alert", {}, message(error.message))];
  }
}

function paintSwap() {
  byId("swapping").hidden = !state.swap;
  if (!state.swap) return;
  fill(
    byId("swapping"),
    make("span", {}, "Choose the new ", make("b", {}, state.swap.role), `, in place of ${fileName(state.swap.card)}.`),
    make("button", { onclick: () => swapFor(null) }, "Cancel ", make("kbd", {}, "Esc")),
  );
}

// The pages of files and of vetoes

async function loadFiles() {
  const load = stretch => get("files", { group: state.group, text: byId("name").value, ...stretch });
  const { answer, list } = await paged("file-list", FILES_PAGE, load, answer => answer.files);
  const choose = group => {
    state.group = group;
    state.starts = {};
    draw({ focusOn: "#groups [aria-pressed=true]" });
  };
  const groupButton = ({ id, name, files }) =>
    make(
      "button",
      { ariaPressed: String(id === state.group), onclick: () => choose(id) },
      `${name} `,
      make("span.quiet", {}, figure(files)),
    );
  return () => {
    fill(byId("groups"), answer.groups.map(groupButton));
    fill(byId("files"), list(card => cardWith(card, [card.usable && vetoing(card), similar(card)]), "No such file."));
  };
}

async function loadVetoes() {
  const { list } = await paged("veto-list", FILES_PAGE, stretch => get("vetoes", stretch));
  const element = ({ task, card }) => {
    const lift = { label: "Lift veto", key: "v", run: () => act({ kind: "unveto", task, image: card.image }) };
    return cardWith(card, [lift, similar(card)]);
  };
  return () => fill(byId("vetoes"), list(element, "Nothing is vetoed."));
}

// Commands

const placeOf = card => ({ image: card.image, slot: card.slot });

function pinning(card) {
  const run = () => act({ kind: card.pinned ? "unpin" : "pin", task: state.task, ...placeOf(card) });
  return card.usable && { label: card.pinned ? "Unpin" : "Pin", key: "p", run };
}

function vetoing(card) {
  if (card.vetoed) {
    return { label: "Lift", key: "v", run: () => act({ kind: "unveto", task: card.vetoed_for, image: card.image }) };
  }
  const run = async () => {
    const answer = await askAboutVeto(card, state.page === "task" ? state.task : null);
    if (answer) act({ kind: "veto", image: card.image, ...answer });
  };
  return { label: "Veto", key: "v", run };
}

function similar(card) {
  return !card.hidden && { label: "Similar", key: "e", run: () => searchFor({ card }) };
}

async function act(action) {
  // The cards are about to move, so a second action could fall on another image than was meant.
  if (state.acting) return say("Still working on the last change, so this one was not taken. Try again in a moment.", true);
  state.acting = true;
  document.body.ariaBusy = "true";
  say("Working…");
  let outcome;
  try {
    let answer = await send(action);
    if (answer.warning && (await confirmed("Set reviewed work aside?", answer.warning, "Veto anyway"))) {
      answer = await send({ ...action, confirmed: true });
    }
    if (answer.message && action.kind !== "veto") state.swap = null;
    outcome = [answer.message ?? "Nothing was changed."];
  } catch (error) {
    outcome = [error.message, true];
  }
  await draw({ focusOn: action.kind === "swap" && !state.swap ? "#picks .card" : null });
  state.acting = false;
  document.body.ariaBusy = "false";
  say(...outcome);
}

function say(text, isError = false) {
  fill(byId("status"), message(text));
  byId("status").className = isError ? "failed" : "";
}

async function searchFor(search) {
  if (state.search?.preview) URL.revokeObjectURL(state.search.preview);
  state.search = search;
  state.starts.results = 0;
  byId("words").value = search?.text ?? "";
  if (state.page !== "task") {
    state.page = "task";
    history.pushState(null, "", `#task/${state.task}`);
  }
  say(search ? "Searching… The first search waits for the model to load." : "");
  await draw({ focusOn: "#candidates .card" });
  if (state.search === search && !state.acting) say("");
}

function searchByFile(file) {
  if (file) searchFor({ file, preview: URL.createObjectURL(file) });
}

function swapFor(swap) {
  state.swap = swap;
  draw({ focusOn: swap ? "#candidates .card" : "#picks .card" });
}

function openTask(id) {
  if (id === state.task) return;
  Object.assign(state, { task: id, starts: {}, search: null, swap: null });
  byId("words").value = "";
}

function followAddress() {
  const [page, task] = location.hash.slice(1).split("/");
  state.page = ["files", "vetoes"].includes(page) ? page : "task";
  if (task) openTask(task);
  document.activeElement.blur();
  document.querySelector("main").scrollTo(0, 0);
  byId("picks").parentElement.scrollTo(0, 0);
  return draw();
}

// Redraws when a stage, a command or an editor has changed the project.
async function watch() {
  const idle = () => !document.hidden && document.body.ariaBusy === "false" && !document.querySelector("dialog[open]");
  if (idle()) {
    const { version } = await get("version").catch(() => ({}));
    if (version !== state.version && idle()) {
      state.version = version;
      if (byId("status").className === "failed") say("");  // Its cause may be what was mended.
      await draw();
    }
  }
  setTimeout(watch, POLL_MILLISECONDS);
}

byId("undo").onclick = () => act({ kind: "undo" });
byId("redo").onclick = async () => {
  const text = "Pins and reviewed samples stay. Other picks may be replaced, drafted ones too. Undo does not cover this.";
  if (await confirmed(`Pick again for ${state.task}?`, text, "Pick again")) act({ kind: "redo", task: state.task });
};
byId("search").onsubmit = event => {
  event.preventDefault();
  const text = byId("words").value.trim();
  searchFor(text ? { text } : null);
};
// If the model cannot load, the search itself says why.
byId("words").addEventListener("focus", () => post("warm_up").catch(() => {}), { once: true });
byId("choose").onclick = () => byId("upload").click();
byId("upload").onchange = event => {
  searchByFile(event.target.files[0]);
  event.target.value = "";
};
let typingPause;
byId("name").oninput = () => {
  state.starts = {};
  clearTimeout(typingPause);
  typingPause = setTimeout(draw, 150);
};
addEventListener("dragover", event => event.preventDefault());
addEventListener("drop", event => {
  event.preventDefault();
  searchByFile(event.dataTransfer.files[0]);
});
addEventListener("hashchange", followAddress);

listenToKeys({
  back() {
    if (state.page !== "task") location.hash = `task/${state.task}`;
    else if (state.search) searchFor(null);
    else if (state.swap) swapFor(null);
  },
  vetoAtOnce(card) {
    if (state.page === "task") act({ kind: "veto", task: state.task, image: card.image });
  },
  stepTask(step) {
    const ids = state.board?.tasks.map(task => task.id) ?? [];
    if (ids.length) location.hash = `task/${ids.at((ids.indexOf(state.task) + step) % ids.length)}`;
  },
});
followAddress().then(watch);
