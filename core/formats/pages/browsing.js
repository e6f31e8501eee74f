// Strings become text nodes, so nobody's words are ever read as HTML.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter(child => child !== null));
  return element;
}

const fold = text => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function closeOnBackdrop(dialog) {
  dialog.addEventListener("click", event => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const inside = left <= event.clientX && event.clientX <= right && top <= event.clientY && event.clientY <= bottom;
    if (event.target === dialog && !inside) dialog.close();
  });
}

// Calls `apply` now and whenever a control's value changes. Returns the check, for code that sets a value itself.
function follow(controls, apply) {
  let applied;
  function check() {
    const values = JSON.stringify(controls.map(control => control.value));
    if (values === applied) return;
    applied = values;
    apply();
  }
  for (const control of controls) control.addEventListener("input", check);
  // After Back, the browser puts the old values into the controls and sends them no event.
  addEventListener("pageshow", () => setTimeout(check));
  check();
  return check;
}
