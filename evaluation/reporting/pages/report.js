// The list of samples.

const byId = id => document.getElementById(id);
const { models, controls, tasks, protocols, samples: rows, folders, thumbnails } = JSON.parse(byId("data").textContent);
const samples = rows.map(([id, task, protocol, instruction, outcomes], number) => ({ id, task, protocol, instruction, outcomes, number }));
for (const s of samples) s.words = fold(`${s.id} ${s.instruction}`);
const [task, outcome, whose, order, search, count, list, more] = ["task", "outcome", "whose", "order", "search", "count", "list", "more"].map(byId);

const figure = (s, value) => value === null ? "–" : value.toFixed(protocols[s.protocol].digits) + protocols[s.protocol].unit;

// The name and text of each score of an output. The one that models are ranked by comes first.
function figures(s, [score, effective]) {
  const { byEffective, scoreIsEffective } = protocols[s.protocol];
  const own = ["score", figure(s, score)];
  if (effective === null || scoreIsEffective) return [own];
  const both = [own, ["effective", effective.toFixed(0)]];
  return byEffective ? both.reverse() : both;
}

const mark = ([, , passed], good = "", bad = "") =>
  passed === null ? null : make("span", { className: passed ? "good" : "bad" }, passed ? `✓${good}` : `✗${bad}`);
const badge = ([, , , amiss]) => amiss === "no-op" || amiss === "blank" ? make("span", { className: "badge" }, amiss) : null;

// How far up its scale the ranked score lies. No score sorts before all others.
function share(s, [score, effective]) {
  const { low, high, byEffective } = protocols[s.protocol];
  if (score === null) return -1;
  return byEffective && effective !== null ? effective / 100 : (score - low) / (high - low);
}

const outcomes = {
  "failed": ["Failures", ([, , passed, amiss]) => passed === 0 && amiss !== "missing"],
  "passed": ["Successes", ([, , passed]) => passed === 1],
  "no-op": ["No-ops", ([, , , amiss]) => amiss === "no-op"],
  "blank": ["Blanks", ([, , , amiss]) => amiss === "blank"],
  "unscored": ["Unscored outputs", ([score, , , amiss]) => score === null && amiss !== "missing"],
  "missing": ["Missing outputs", ([, , , amiss]) => amiss === "missing"],
};
// Controls fail by design, so they count only when they are asked for.
const editors = [...models.keys()].filter(model => !controls.includes(models[model]));

// The first model whose output is what the list is filtered to, if any is.
function modelSought(s) {
  const among = whose.value ? [Number(whose.value)] : editors;
  return among.find(model => outcome.value ? outcomes[outcome.value][1](s.outcomes[model]) : s.outcomes[model][3] !== "missing");
}

function cell(s, model) {
  const own = s.outcomes[model];
  if (own[3] === "missing") return make("td", { className: "n quiet" }, make("small", {}, "missing"));
  const [first, second] = figures(s, own);
  return make("td", { className: "n" }, make("a", { href: linkTo({ sample: s.id, model: models[model], view: "flip" }) },
    first[1], " ", mark(own), second ? make("small", {}, second.join(" ")) : null, make("div", {}, badge(own))));
}

const linkTo = values => `#${new URLSearchParams(values)}`;

let matches = [];
function extend() {
  list.append(...matches.slice(list.rows.length - 1, list.rows.length + 49).map(s => make("tr", {},
    make("td", {}, make("button", { className: "link", onclick: () => openSample(s) }, s.instruction), make("small", {}, tasks[s.task])),
    models.map((_, model) => cell(s, model)))));
  more.hidden = list.rows.length > matches.length;
}
function filter() {
  const words = fold(search.value).split(/\s+/);
  matches = samples.filter(s => (!task.value || s.task === task.value) && words.every(word => s.words.includes(word)));
  if (outcome.value || whose.value) matches = matches.filter(s => modelSought(s) !== undefined);
  if (order.value) matches.sort((a, b) => share(a, a.outcomes[order.value]) - share(b, b.outcomes[order.value]));
  count.textContent = `${matches.length.toLocaleString("en")} of ${samples.length.toLocaleString("en")}`;
  list.replaceChildren(make("tr", {}, make("th", {}, "Instruction"), models.map(model => make("th", { className: "n" }, model))));
  extend();
}

const anyPasses = samples.some(s => s.outcomes.some(([, , passed]) => passed !== null));
const kinds = Object.entries(outcomes).filter(([value]) => anyPasses || !["failed", "passed"].includes(value));
task.append(...Object.entries(tasks).map(([value, name]) => make("option", { value }, name)));
outcome.append(...kinds.map(([value, [name]]) => make("option", { value }, name)));
whose.append(...models.map((model, value) => make("option", { value }, `of ${model}`)));
order.append(...models.map((model, value) => make("option", { value }, `Worst for ${model} first`)));
byId("list-legend").append("Open an instruction to see all outputs, or a score to see that edit. ",
  anyPasses ? "✓ passed, ✗ failed. " : "", "A no-op looks just like its source.");
const refilter = follow([task, outcome, whose, order, search], filter);
for (const button of document.querySelectorAll("[data-task]")) {
  button.onclick = () => { task.value = button.dataset.task; refilter(); byId("samples").scrollIntoView(); };
}
more.onclick = extend;
