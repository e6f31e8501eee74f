// Loading images, and laying one over another. A canvas may not read linked images under file://, so CSS does it all.

// The image at full size, or else its thumbnail, which is marked `reduced`. Null if there is neither.
async function load(asset) {
  const full = folders.map(folder => `${byId("data").dataset.root}${folder}/${asset.slice(0, 2)}/${asset}`);
  for (const src of [...full, thumbnails[asset]].filter(Boolean)) {
    const image = await new Promise(done => make("img", { onload: event => done(event.target), onerror: () => done(null), src }));
    if (image) return { src, aspect: image.naturalWidth / image.naturalHeight, reduced: !full.includes(src) };
  }
  return null;
}

// `frame` leads from the source to the output, in shares of the sides. This leads back.
function inverse([a, b, x, c, d, y]) {
  const det = a * d - b * c;
  return [d / det, -b / det, (b * y - d * x) / det, -c / det, a / det, (c * x - a * y) / det];
}

// How a picture lies on a stage of the source's `aspect`: a map in shares of the sides, like `frame`.
function placing({ image, frame }, aspect, aligned) {
  if (aligned && frame) return inverse(frame);
  const ratio = image.aspect / aspect;
  // Editors round their sides, so a shape that is nearly the source's stands for the source's.
  if (aligned && Math.abs(Math.log(ratio)) < 0.05) return [1, 0, 0, 0, 1, 0];
  const [width, height] = [Math.min(1, ratio), Math.min(1, 1 / ratio)];
  return [width, 0, (1 - width) / 2, 0, height, (1 - height) / 2];
}

function layer(picture, aspect, aligned) {
  if (!picture.image) return make("div", { className: "layer absent" }, picture.asset ? "This image is not at hand." : `${picture.label} has no output.`);
  const [a, b, x, c, d, y] = placing(picture, aspect, aligned);
  const image = make("img", { src: picture.image.src, alt: picture.label, draggable: false });
  image.style.transform = `translate(${100 * x}%, ${100 * y}%) matrix(${a}, ${c / aspect}, ${b * aspect}, ${d}, 0, 0)`;
  return make("div", { className: "layer" }, image);
}

// The part of the stage that a picture covers, as a clip path.
function outline(picture, aspect, aligned) {
  const [a, b, x, c, d, y] = placing(picture, aspect, aligned);
  const corners = [[0, 0], [1, 0], [1, 1], [0, 1]].map(([u, v]) => `${100 * (a * u + b * v + x)}% ${100 * (c * u + d * v + y)}%`);
  return `polygon(${corners.join(", ")})`;
}

// Black where two pictures agree. Where only one of them reaches, there is nothing to compare.
function difference(pair, aspect, aligned) {
  const blend = make("div", { className: "layer blend" }, pair.map(picture => layer(picture, aspect, aligned)));
  const both = make("div", { className: "layer clear" }, blend);
  [blend.style.clipPath, both.style.clipPath] = pair.map(picture => outline(picture, aspect, aligned));
  return both;
}

function stage(aspect, ...layers) {
  const element = make("div", { className: "stage" }, layers);
  element.style.setProperty("--aspect", aspect);
  return element;
}
