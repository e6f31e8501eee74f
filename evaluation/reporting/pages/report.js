const { models, tasks, protocols, samples: rows, images } = JSON.parse(document.getElementById("data").textContent);
const samples = rows.map(([id, task, protocol, instruction, scores], number) => ({ id, task, protocol, instruction, scores, number }));
for (const s of samples) s.words = fold(`${s.id} ${s.instruction}`);
const [task, order, search, count, list, more, detail] =
  ["task", "order", "search", "count", "list", "more", "detail"].map(id => document.getElementById(id));
const dialog = document.querySelector("dialog"), details = document.querySelectorAll(".detail");
const figure = (s, value) => value === null ? "–" : value.toFixed(protocols[s.protocol].digits) + protocols[s.protocol].unit;
// How far up its protocol's scale a score lies. No score sorts before all others.
function share(s, score) {
  const { low, high } = protocols[s.protocol];
  return score === null ? -1 : (score - low) / (high - low);
}
const picture = (name, label) => images[name] ? make("img", { src: images[name], alt: label }) : null;

// Our messages put code in backticks.
const withCode = message => String(message).split(/`([^`\n]+)`/).map((part, n) => n % 2 ? make("code", {}, part) : part);

function answersTo(id, answers) {
  const own = answers.filter(answer => answer[0] === id);
  return own.map(([, judge, answer, credit, evidence]) => make("div", {},
    make("b", { className: credit === null ? "" : credit === 1 ? "good" : credit === 0 ? "bad" : "part" },
      credit === 1 ? "✓ " : credit === 0 ? "✗ " : "", answer),
    make("small", {}, own.length > 1 ? `${judge}: ` : "", evidence)));
}

function votesOf(model, dimension, votes) {
  return votes.filter(([name, a, b]) => name === dimension && (a === model || b === model)).map(([, a, b, winner, evidence]) => {
    const slot = a === model ? "a" : "b";
    const [words, className] = !winner ? ["no vote against", ""] : winner === "tie" ? ["ties with", "part"] : winner === slot ? ["beats", "good"] : ["loses to", "bad"];
    return make("div", {}, make("b", { className }, words), ` ${a === model ? b : a}, as ${slot.toUpperCase()}`, make("small", {}, evidence));
  });
}

let wanted;
function open(s) {
  wanted = s.number;
  if (details.length) return show(s.number, JSON.parse(details[s.number].textContent));
  const onerror = () => alert("The folder report-samples must lie beside this page.");
  document.body.append(make("script", { src: `report-samples/${s.number}.js`, onerror }));
}

function show(number, [sources, target, questions, outputs, votes]) {
  if (number !== wanted) return; // Files can arrive in another order than they were asked for.
  const s = samples[number];
  const { note } = protocols[s.protocol];
  const given = [...sources.map((name, n) => [name, sources.length > 1 ? `Source ${n + 1}` : "Source"]), ...(target ? [[target, "Target"]] : [])];
  const row = (first, cells) => make("tr", {}, make("td", {}, first), cells.map(cell => make("td", {}, cell)));
  detail.replaceChildren(
    make("span", { className: "quiet" }, `${tasks[s.task]} · ${s.id} · ${s.protocol}`), make("p", { className: "lead" }, s.instruction),
    make("div", { className: "wide" }, make("table", { className: "sheet" },
      make("tr", {}, make("th", {}, given.map(([name, label]) => [picture(name, label), make("div", {}, label)])),
        outputs.map(([name, status, reason, change], n) => make("th", {}, picture(name, models[n]), make("b", {}, `${models[n]}: ${figure(s, s.scores[n])}`),
          change === null ? null : make("small", {}, `changed ${Math.round(100 * change)}% of the picture`),
          status === "scored" ? null : make("div", { className: "warn" }, `${status}: `, withCode(reason))))),
      Object.entries(questions).map(([id, [dimension, text, expected, weight]]) => row(
        [text, make("small", {}, [dimension, `weight ${weight}`, expected && `expected: ${expected}`].filter(Boolean).join(" · "))],
        outputs.map(output => answersTo(id, output[4])))),
      [...new Set(votes.map(vote => vote[0]))].map(dimension => row(dimension, models.map(model => votesOf(model, dimension, votes)))))),
    note ? make("p", { className: "quiet" }, withCode(note)) : "");
  dialog.showModal();
}

let matches = [];
function extend() {
  list.append(...matches.slice(list.rows.length - 1, list.rows.length + 49).map(s => make("tr", {},
    make("td", {}, make("button", { className: "link", onclick: () => open(s) }, s.instruction)), make("td", { className: "quiet" }, tasks[s.task]),
    s.scores.map(score => make("td", { className: "n" }, figure(s, score))))));
  more.hidden = list.rows.length > matches.length;
}
function filter() {
  const words = fold(search.value).split(/\s+/);
  matches = samples.filter(s => (!task.value || s.task === task.value) && words.every(word => s.words.includes(word)));
  if (order.value) matches.sort((a, b) => share(a, a.scores[order.value]) - share(b, b.scores[order.value]));
  count.textContent = `${matches.length.toLocaleString("en")} of ${samples.length.toLocaleString("en")}`;
  list.replaceChildren(make("tr", {}, make("th", {}, "Instruction"), make("th", {}, "Task"), models.map(model => make("th", { className: "n" }, model))));
  extend();
}
task.append(...Object.entries(tasks).map(([value, name]) => make("option", { value }, name)));
order.append(...models.map((model, value) => make("option", { value }, `Worst for ${model} first`)));
const refilter = follow([task, order, search], filter);
for (const button of document.querySelectorAll("[data-task]")) {
  button.onclick = () => { task.value = button.dataset.task; refilter(); document.getElementById("samples").scrollIntoView(); };
}
more.onclick = extend;
closeOnBackdrop(dialog);
