// Making elements. Text only ever becomes a text node, so a file's name or a task's words cannot become markup.

export const byId = id => document.getElementById(id);
export const figure = number => number.toLocaleString("en");

// `spec` is a tag with its classes, such as "p.quiet". Children that are false, null or "" are left out.
export function make(spec, properties = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

// One of Editwright's messages, with what it puts in backticks as code.
export function message(text) {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));
}

export function bar(value, most) {
  const filled = make("i");
  filled.style.width = `${most ? (100 * value) / most : 100}%`;
  return make(value < most ? "span.bar.short" : "span.bar", {}, filled);
}

// Buttons for the pages of a long list. `turn` takes the place at which the new page starts.
export function pager(page, start, size, turn) {
  if (page.total <= size) return null;
  const end = Math.min(start + size, page.total);
  return make(
    "div.pager",
    {},
    make("button.previous", { disabled: start === 0, onclick: () => turn(Math.max(0, start - size)) }, "Previous"),
    make("span.quiet", {}, `${figure(start + 1)}–${figure(end)} of ${figure(page.total)}`),
    make("button.next", { disabled: end === page.total, onclick: () => turn(end) }, "Next"),
  );
}
