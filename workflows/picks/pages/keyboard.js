// The keys. Most press a button that is on the page, so the mouse and the keyboard cannot drift apart.

import { byId } from "./elements.js";

const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const shown = selector => [...document.querySelectorAll(selector)].filter(element => element.offsetParent);

export function listenToKeys({ back, vetoAtOnce, stepTask }) {
  document.addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const key = event.key.toLowerCase();
    if (event.repeat && !(key in ARROWS)) return; // A held key must not veto one pick after another.
    const handle = handlerOf(key, event.target);
    if (!handle) return;
    event.preventDefault();
    handle();
  });

  function handlerOf(key, target) {
    const dialog = document.querySelector("dialog[open]");
    if (dialog) return pressing(commandIn(dialog, key));
    if (target.matches("input")) {
      if (key === "escape") return () => (target.blur(), back());
      return key === "arrowdown" ? () => shown("#candidates .card, #files .card")[0]?.focus() : null;
    }
    const card = target.closest(".card");
    if (key in ARROWS) return () => move(card, ...ARROWS[key]);
    if (card && commandIn(card, key)) return pressing(commandIn(card, key));
    const list = card?.closest(".list") ?? document;
    const turning = way => pressing([...list.querySelectorAll(`.pager .${way}`)].find(button => button.offsetParent));
    return {
      enter: target === card ? pressing(card.querySelector(".frame")) : null,
      x: card ? () => vetoAtOnce(card.card) : null,
      "/": () => shown("#words:enabled, #name")[0]?.select(),
      o: pressing(shown("#choose")[0]),
      r: pressing(shown("#redo")[0]),
      u: pressing(byId("undo")),
      f: pressing(byId("to-files")),
      l: pressing(byId("to-vetoes")),
      j: () => stepTask(1),
      k: () => stepTask(-1),
      n: turning("next"),
      b: turning("previous"),
      escape: back,
    }[key];
  }
}

const pressing = button => (button ? () => button.click() : null);
const commandIn = (element, key) => [...element.querySelectorAll("[data-key]")].find(each => each.dataset.key === key);

// To the nearest card in a direction, keeping to the row or column where there is one.
function move(from, across, down) {
  const cards = shown(".card");
  if (!from) return cards[0]?.focus();
  const origin = from.getBoundingClientRect();
  let nearest = null;
  let least = Infinity;
  for (const card of cards) {
    const box = card.getBoundingClientRect();
    const x = box.left - origin.left;
    const y = box.top - origin.top;
    const ahead = x * across + y * down;
    const distance = ahead + 4 * Math.abs(across ? y : x);
    if (ahead > origin.width / 2 && distance < least) {
      nearest = card;
      least = distance;
    }
  }
  nearest?.focus();
}
