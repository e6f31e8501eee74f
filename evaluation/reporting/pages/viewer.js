// One sample at full size: its views, the keys, and the link in the address bar.

const [viewer, frame, caption, findings, shown, base, aligned, divider, gain] =
  ["viewer", "frame", "caption", "findings", "shown", "base", "aligned", "divider", "gain"].map(byId);
const details = document.querySelectorAll(".detail"), viewButtons = [...document.querySelectorAll(".view")];
const SOURCE = "source", TARGET = "target", ZOOMS = [1, 2, 4];

// What was asked for. It stays from sample to sample, even where one lacks that picture or that view.
const asked = { sample: null, view: "all", shown: null, base: SOURCE, zoom: 1 };
// What is on the screen.
let scene = null, turn = 1;

const keyOf = model => `model:${models[model]}`;
const nameOf = model => controls.includes(models[model]) ? `${models[model]} (control)` : models[model];
const option = ({ key, label }) => make("option", { value: key }, label);

function openSample(s) {
  if (!viewer.open) history.pushState(null, "", linkTo({ sample: s.id }));
  const sought = outcome.value || whose.value ? modelSought(s) : undefined;
  if (sought !== undefined && !(viewer.open && isSought(s))) asked.shown = keyOf(sought);
  fetchSample(s);
}

function isSought(s) {
  const own = s.outcomes[models.findIndex((_, model) => keyOf(model) === asked.shown)];
  return own && (!outcome.value || outcomes[outcome.value][1](own));
}

function fetchSample(s) {
  asked.sample = s;
  if (details.length) return show(s.number, JSON.parse(details[s.number].textContent));
  const onerror = () => alert("The folder report-samples must lie beside this page.");
  document.body.append(make("script", { src: `report-samples/${s.number}.js`, onerror }));
}

// Each file in report-samples calls this. Files and images can arrive in another order than they were asked for.
async function show(number, detail) {
  const s = samples[number];
  if (s !== asked.sample) return;
  const { sources, target, outputs } = detail;
  const pictures = [
    ...sources.map((asset, n) => ({ asset, key: n ? `${SOURCE}-${n + 1}` : SOURCE, label: sources.length > 1 ? `Source ${n + 1}` : "Source" })),
    ...(target ? [{ asset: target, key: TARGET, label: "Target" }] : []),
    ...outputs.map((output, model) => ({ ...output, model, key: keyOf(model), label: nameOf(model) })),
  ];
  await Promise.all(pictures.map(async picture => {
    picture.image = picture.asset && await load(picture.asset);
    picture.faults = picture.map && await load(picture.map);
  }));
  if (s !== asked.sample) return;
  scene = { s, detail, pictures, aspect: pictures[0].image?.aspect ?? 4 / 3 };
  if (!viewer.open) {
    viewer.showModal();
    viewer.scrollTop = 0;
    frame.focus({ preventScroll: true });
  }
  draw();
  viewer.querySelector("main").scrollTop = 0;
}

const pictureAt = key => scene.pictures.find(picture => picture.key === key);
const isOutput = picture => picture.model !== undefined;

// Settles what this sample can show of what was asked for.
function settle() {
  const { pictures, detail } = scene;
  const present = pictures.filter(picture => picture.asset);
  scene.made = present.filter(isOutput);
  scene.choices = [...scene.made, ...present.filter(picture => picture.key === TARGET)];
  if (!scene.choices.length) scene.choices = pictures.filter(isOutput);
  scene.shown = scene.choices.find(picture => picture.key === asked.shown) ?? scene.choices[0];
  scene.bases = present.filter(picture => picture !== scene.shown);
  scene.base = scene.bases.find(picture => picture.key === asked.base) ?? pictures[0];
  const third = { [SOURCE]: TARGET, [TARGET]: SOURCE }[scene.base.key];
  scene.turns = [...new Set([scene.base, scene.shown, pictureAt(third)])].filter(Boolean);
  scene.hasFaults = detail.outputs.some(output => output.map);
  scene.view = asked.view === "faults" && !scene.hasFaults ? "difference" : asked.view;
  if (turn >= scene.turns.length) turn = 1;
}

const choose = changes => { Object.assign(asked, changes); turn = 1; draw(); };
const laid = picture => layer(picture, scene.aspect, aligned.checked);
const hint = (...words) => make("small", {}, words);

// Each view gives its caption, and what goes in the frame.
const views = {
  all() {
    const tiles = scene.pictures.filter(picture => picture.asset).map(picture => {
      const onclick = () => {
        const isChoice = scene.choices.includes(picture);
        choose(isChoice ? { view: "flip", shown: picture.key } : { view: "flip", base: picture.key });
        if (!isChoice) flipTo(0);
      };
      return make("button", { className: "tile", onclick }, stage(scene.aspect, layer(picture, scene.aspect, false)), make("b", {}, picture.label),
        isOutput(picture) ? [make("div", {}, verdict(scene.s, picture.model)), ...measures(scene.s, picture)] : null);
    });
    return [[], tiles];
  },
  flip() {
    const buttons = scene.turns.map((picture, n) => make("button", { className: "turn", onclick: () => flipTo(n) }, picture.label));
    const element = stage(scene.aspect, scene.turns.map(laid));
    element.classList.add("flip");
    element.onclick = () => flipTo(turn + 1);
    return [[make("div", { className: "choices" }, buttons)], [element]];
  },
  slide() {
    const element = stage(scene.aspect, laid(scene.base), laid(scene.shown));
    element.classList.add("slide");
    element.onpointerdown = element.onpointermove = event => {
      if (!(event.buttons & 1)) return;
      element.setPointerCapture(event.pointerId);
      const { left, width } = element.getBoundingClientRect();
      divider.value = 100 * (event.clientX - left) / width;
      applySliders();
    };
    return [[make("div", { className: "choices" }, `◂ ${scene.base.label} | ${scene.shown.label} ▸`)], [element]];
  },
  difference() {
    const pair = [scene.base, scene.shown], lacking = pair.find(picture => !picture.image);
    const words = `Black where ${scene.shown.label} and ${scene.base.label} agree, and brighter the more they differ.`;
    return [[make("div", { className: "choices" }, words)], [stage(scene.aspect, lacking ? laid(lacking) : difference(pair, scene.aspect, aligned.checked))]];
  },
  faults() {
    const { map, faults, label, model } = scene.shown;
    const noMap = scene.s.outcomes[model]?.[2] ? `${label} passed, so it has no faults to show.` : `${label} has no map of faults.`;
    const swatch = colour => make("i", { className: "swatch", style: `background: ${colour}` });
    const words = map ? [make("span", {}, swatch("rgb(0 90 255)"), "missing from the edit"), make("span", {}, swatch("rgb(230 30 30)"), "damaged")] : noMap;
    const picture = map ? { asset: map, image: faults, label: `The faults of ${label}` } : scene.shown;
    return [[make("div", { className: "choices" }, words)], [stage(scene.aspect, laid(picture))]];
  },
};

function flipTo(number) {
  turn = number % scene.turns.length;
  frame.querySelectorAll(".flip > .layer").forEach((element, n) => element.style.visibility = n === turn ? "" : "hidden");
  caption.querySelectorAll(".turn").forEach((button, n) => button.setAttribute("aria-pressed", n === turn));
}

function applySliders() {
  frame.style.setProperty("--divider", `${divider.value}%`);
  frame.style.setProperty("--gain", gain.value);
}

// The number of columns with which all tiles are largest on one screen. If they would be small, the rest scrolls.
function arrangeTiles() {
  if (!viewer.open || scene.view !== "all") return;
  const { clientWidth: width, clientHeight } = viewer.querySelector("main");
  const tiles = frame.childElementCount, height = Math.min(clientHeight, innerHeight), gap = 12, words = 105;
  const across = columns => (width + gap) / columns - gap;
  const down = columns => (height / Math.ceil(tiles / columns) - words) * scene.aspect;
  const least = Math.min(280, across(2));
  let best = { columns: 1, size: 0 };
  for (let columns = 1; columns <= tiles; columns++) {
    const size = Math.min(across(columns), down(columns));
    if (size > best.size) best = { columns, size };
  }
  if (best.size < least || width < 700) best = { columns: Math.min(tiles, Math.floor((width + gap + 1) / (least + gap))), size: width };
  frame.style.setProperty("--columns", Math.ceil(best.columns / asked.zoom));
  frame.style.setProperty("--tile", `${asked.zoom === 1 ? best.size : width}px`);
}

function findingsOf({ s, detail, view, shown: picture, made, pictures }) {
  if (view === "all") {
    const lacking = pictures.filter(one => !one.asset);
    const notes = [...new Set(lacking.map(one => one.problem))].map(problem => make("p", { className: "legend quiet" },
      lacking.filter(one => one.problem === problem).map(one => one.label).join(", "), " – ", withCode(problem ?? "no image")));
    return [...notes, ...answerSheet(s, detail, made.map(one => one.model))];
  }
  const buttons = made.map(one => {
    const own = s.outcomes[one.model];
    return make("button", { className: "model", ariaCurrent: one === picture, onclick: () => choose({ shown: one.key }) },
      make("span", {}, one.label), make("span", {}, badge(own), ` ${figures(s, own)[0][1]} `, mark(own)));
  });
  if (!isOutput(picture)) return buttons;
  return [...buttons, make("h3", {}, picture.label), make("div", {}, verdict(s, picture.model), measures(s, picture)), ...answerSheet(s, detail, [picture.model])];
}

function imageNotes() {
  const present = scene.pictures.filter(picture => picture.asset);
  if (present.some(picture => !picture.image)) return [hint("Images are missing. They are in the folder work/images of the results, which this page cannot find.")];
  if (present.some(picture => picture.image.reduced)) return [hint("These are reduced copies. Open the page in its results folder for the full size.")];
  return [];
}

function draw() {
  settle();
  const { s, view } = scene, place = matches.indexOf(s);
  viewer.dataset.view = view;
  byId("about").replaceChildren(hint(`${tasks[s.task]} · ${s.id} · ${s.protocol}`), make("p", { className: "lead" }, s.instruction));
  byId("position").textContent = place < 0 ? "not in the list" : `${(place + 1).toLocaleString("en")} of ${matches.length.toLocaleString("en")}`;
  byId("previous").disabled = place < 1;
  byId("next").disabled = place === matches.length - 1;
  byId("zoom").textContent = `Zoom ${asked.zoom}×`;
  byId("copy").textContent = "Copy link";
  for (const button of viewButtons) {
    button.setAttribute("aria-pressed", button.value === view);
    button.hidden = button.value === "faults" && !scene.hasFaults;
  }
  for (const tool of viewer.querySelectorAll("[data-views]")) tool.hidden = !tool.dataset.views.includes(view);
  shown.replaceChildren(...scene.choices.map(option));
  base.replaceChildren(...scene.bases.map(option));
  [shown.value, base.value] = [scene.shown.key, scene.base.key];

  // A zoomed picture keeps its middle, so that one spot can be compared from model to model.
  const middle = [(frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth, (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight];
  const [words, content] = views[view]();
  caption.replaceChildren(...imageNotes(), ...words);
  frame.replaceChildren(...content);
  findings.replaceChildren(...findingsOf(scene));
  frame.style.setProperty("--aspect", scene.aspect);
  frame.style.setProperty("--zoom", asked.zoom);
  frame.scrollTo(middle[0] * frame.scrollWidth - frame.clientWidth / 2, middle[1] * frame.scrollHeight - frame.clientHeight / 2);
  flipTo(turn);
  applySliders();
  arrangeTiles();
  if (!viewer.contains(document.activeElement) || document.activeElement.disabled) frame.focus({ preventScroll: true });
  history.replaceState(null, "", linkTo(linkValues()));
}

function linkValues() {
  const values = { sample: scene.s.id };
  if (scene.view === "all") return values;
  if (isOutput(scene.shown)) values.model = models[scene.shown.model];
  else values.shown = scene.shown.key;
  values.view = scene.view;
  if (scene.base.key !== SOURCE) values.against = scene.base.key;
  if (!aligned.checked) values.aligned = "no";
  return values;
}

function followLink() {
  const values = new URLSearchParams(location.hash.slice(1));
  if (!values.has("sample")) return viewer.close();
  const s = samples.find(one => one.id === values.get("sample"));
  if (!s) {
    viewer.close();
    count.textContent = `This report has no sample “${values.get("sample")}”.`;
    return byId("samples").scrollIntoView();
  }
  asked.view = Object.hasOwn(views, values.get("view")) ? values.get("view") : values.has("model") ? "flip" : "all";
  asked.shown = values.has("model") ? `model:${values.get("model")}` : values.get("shown");
  asked.base = values.get("against") ?? SOURCE;
  aligned.checked = values.get("aligned") !== "no";
  turn = 1;
  fetchSample(s);
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    byId("copy").textContent = "Copied";
  } catch {
    prompt("Copy this link:", location.href);
  }
}

function moveSample(step) {
  const s = matches[matches.indexOf(asked.sample) + step];
  if (s) openSample(s);
}

function moveModel(step) {
  const { choices, shown: now } = scene;
  choose({ shown: choices.at((choices.indexOf(now) + step) % choices.length).key });
}

function nudge(step) {
  if (scene.view === "slide") divider.value = Number(divider.value) + 5 * step;
  if (scene.view === "difference") gain.value = Number(gain.value) + step;
  applySliders();
}

function flip() {
  if (scene.view !== "flip") choose({ view: "flip" });
  flipTo(turn + 1);
}

const zoom = () => { asked.zoom = ZOOMS[(ZOOMS.indexOf(asked.zoom) + 1) % ZOOMS.length]; draw(); };

const keys = {
  "ArrowLeft": () => moveSample(-1),
  "ArrowRight": () => moveSample(1),
  "ArrowUp": () => moveModel(-1),
  "ArrowDown": () => moveModel(1),
  " ": flip,
  "f": flip,
  "t": () => choose({ base: scene.base.key === SOURCE ? TARGET : SOURCE }),
  "a": () => aligned.click(),
  "z": zoom,
  "c": copyLink,
  ",": () => nudge(-1),
  ".": () => nudge(1),
  ...Object.fromEntries(viewButtons.map((button, n) => [n + 1, () => button.hidden || choose({ view: button.value })])),
};

// Keys that the focused control needs, or that scroll the tiles, are left to the browser.
function isTaken({ key, target }) {
  if (key === " ") return target.matches("button, select, input");
  if (key === "ArrowUp" || key === "ArrowDown") return scene.view === "all" || target.matches("select, [type=range]");
  return key.startsWith("Arrow") && target.matches("[type=range]");
}

addEventListener("keydown", event => {
  const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!viewer.open || !action || event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
  event.preventDefault();
  action();
});
// After a click on a control, the keys go on working the viewer.
viewer.addEventListener("click", ({ detail: clicks, target }) => {
  if (clicks && target.closest("button, input")) frame.focus({ preventScroll: true });
});
for (const button of viewButtons) button.onclick = () => choose({ view: button.value });
shown.onchange = () => choose({ shown: shown.value });
base.onchange = () => choose({ base: base.value });
aligned.onchange = draw;
divider.oninput = gain.oninput = applySliders;
byId("previous").onclick = () => moveSample(-1);
byId("next").onclick = () => moveSample(1);
byId("zoom").onclick = zoom;
byId("copy").onclick = copyLink;
byId("close").onclick = () => viewer.close();
viewer.addEventListener("close", () => {
  if (viewer.open) return;
  Object.assign(asked, { sample: null, view: "all", zoom: 1 });
  if (location.hash) history.pushState(null, "", location.pathname + location.search);
});
closeOnBackdrop(viewer);
addEventListener("resize", arrangeTiles);
addEventListener("hashchange", followLink);
followLink();
