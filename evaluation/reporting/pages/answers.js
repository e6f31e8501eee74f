// What was measured of an output, and what the judges said of it.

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

const percent = share => share > 0 && share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`;

// An output's scores in words, with the ranked one first.
function verdict(s, model) {
  const outcome = s.outcomes[model];
  const [first, second] = figures(s, outcome).map(([name, text]) => `${name} ${text}`);
  return [make("b", {}, first), second ? ` · ${second}` : "", " ", mark(outcome, " passed", " failed"), " ", badge(outcome)];
}

function measures(s, { change, drift, dimensions = [], problem }) {
  const moved = [change === undefined ? "" : `changed ${percent(change)} of the picture`, drift ? `drift ${drift.toFixed(3)}` : ""];
  const lines = [dimensions.map(([name, value]) => `${name} ${figure(s, value)}`), moved].map(parts => parts.filter(Boolean).join(" · "));
  return [...lines.map(line => make("small", {}, line)), problem ? make("div", { className: "warn" }, withCode(problem)) : null];
}

// A row for each question and for each dimension that was voted on, and a column for each of the `chosen` models.
function answerSheet(s, { questions, outputs, votes }, chosen) {
  const { note } = protocols[s.protocol];
  const row = (first, cells) => make("tr", {}, make("td", {}, first), cells.map(cell => make("td", {}, cell)));
  const rows = [
    ...questions.map(([id, dimension, text, expected, weight]) => row(
      [text, make("small", {}, [dimension, `weight ${weight}`, expected && `expected: ${expected}`].filter(Boolean).join(" · "))],
      chosen.map(model => answersTo(id, outputs[model].answers ?? [])))),
    ...[...new Set(votes.map(vote => vote[0]))].map(dimension => row(dimension, chosen.map(model => votesOf(models[model], dimension, votes)))),
  ];
  if (!rows.length || !chosen.length) return [];
  const heading = chosen.length > 1 ? make("tr", {}, make("th"), chosen.map(model => make("th", {}, models[model]))) : null;
  const explained = [...meanings].filter(([name]) => questions.some(question => question[1] === name));
  return [
    make("div", { className: "wide" }, make("table", { className: heading ? "sheet" : "sheet narrow" }, heading, rows)),
    make("p", { className: "legend quiet" }, explained.map(([name, meaning]) => make("span", {}, make("b", {}, name), ` is ${meaning} `)),
      note ? withCode(note) : null),
  ];
}
