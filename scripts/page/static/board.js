// The picture, with a button on each of its spots, for a match and for a position that is being set up.

import { byId, make } from "./dom.js";
import { isSecondHalf } from "./keys.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SMALLEST_SPOT = 30; // pixels, below which the board offers to grow
const calm = matchMedia("(prefers-reduced-motion: reduce)");

const buttons = new Map(); // by spot
let view = null;
let onPick = null;
let cursor = null; // the spot that Tab leads to, and the one that has the focus whenever any has

export const spotOf = (id) => view.spots.find((spot) => spot.id === id) ?? null;

export const parsePicture = (picture) => new DOMParser().parseFromString(picture, "image/svg+xml").documentElement;

// Show a view's picture and spots. `pick` is given the id of a spot that is clicked, `glide` is the milliseconds that
// a piece takes to its new place, and the keyboard goes to the spot `start`, or stays, or else goes to `fallback`.
export function showBoard(shown, { pick, glide = 0, start = null, fallback = null }) {
  const hadFocus = byId("board").contains(document.activeElement);
  [view, onPick] = [shown, pick];
  paint(view.picture, glide);
  placeSpots();
  offerZoom();
  closeMenu();
  setCursor(start ?? spotOf(cursor)?.id ?? fallback ?? view.spots[view.spots.length >> 1].id);
  if (hadFocus) focusBoard();
}

export function paint(picture, glide) {
  const moving = () => [...byId("picture").querySelectorAll("[data-moves]")];
  const place = (part) => `${DOMMatrix.fromMatrix(part.transform.baseVal.consolidate().matrix)}`;
  const before = new Map(moving().map((part) => [part.dataset.moves, place(part)]));
  byId("picture").replaceChildren(parsePicture(picture));
  if (!glide || calm.matches) return;
  for (const part of moving()) {
    const [from, to] = [before.get(part.dataset.moves), place(part)];
    if (from && from !== to) part.animate({ transform: [from, to] }, { duration: glide, easing: "ease-out" });
  }
}

// `describe` gives a spot its `flags`, which become classes, its `badge`, and `more` lines of its label.
export function decorate(describe) {
  for (const spot of view.spots) {
    const [button, { flags, badge = "", more = [] }] = [buttons.get(spot.id), describe(spot)];
    button.className = Object.keys(flags).filter((flag) => flags[flag]).join(" ");
    button.firstChild.textContent = badge;
    button.title = [spot.label, ...more].join("\n");
    button.ariaLabel = button.title + (flags.selected ? "\nselected" : flags.source ? "\ncan play" : "");
  }
}

export function setCursor(id) {
  cursor = id;
  for (const [each, button] of buttons) button.tabIndex = each === id ? 0 : -1;
}

export const focusBoard = () => buttons.get(cursor).focus({ preventScroll: true });

export function reveal(id, place = "nearest") {
  if (byId("board").matches(".zoomed")) buttons.get(id)?.scrollIntoView({ block: place, inline: place });
}

export const closeMenu = () => (byId("menu").hidden = true);

// Open the menu above or below a spot. It never covers the spot, where the pointer is.
export function popUp(id, ...items) {
  const [menu, spot, board] = [byId("menu"), buttons.get(id), byId("sheet")];
  const [above, below] = [spot.offsetTop, board.offsetHeight - spot.offsetTop - spot.offsetHeight];
  menu.replaceChildren(...items);
  menu.hidden = false;
  menu.style.maxHeight = `${Math.max(above, below)}px`;
  const left = spot.offsetLeft + spot.offsetWidth / 2 - menu.offsetWidth / 2;
  menu.style.left = `${Math.max(0, Math.min(left, board.offsetWidth - menu.offsetWidth))}px`;
  menu.style.top = `${above > below ? above - menu.offsetHeight : above + spot.offsetHeight}px`;
  menu.scrollTo(0, 0);
  menu.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const narrowest = () => Math.min(...view.spots.map(({ size }) => size[0])) / view.size[0]; // as a share of the board's width

// Buttons outlive a move, so that the keyboard's place on the board does too.
function placeSpots() {
  const [width, height] = view.size;
  byId("spots").style.setProperty("--spot", narrowest());
  for (const [id, button] of buttons) {
    if (spotOf(id)) continue;
    button.remove();
    buttons.delete(id);
  }
  for (const { id, centre, size } of view.spots) {
    if (!buttons.has(id)) {
      const button = make("button", { type: "button", onclick: () => isSecondHalf() || onPick(id) }, make("span"));
      button.dataset.spot = id;
      buttons.set(id, byId("spots").appendChild(button));
    }
    Object.assign(buttons.get(id).style, {
      left: `${(100 * (centre[0] - size[0] / 2)) / width}%`,
      top: `${(100 * (centre[1] - size[1] / 2)) / height}%`,
      width: `${(100 * size[0]) / width}%`,
      height: `${(100 * size[1]) / height}%`,
    });
  }
}

function offerZoom() {
  byId("zoom").hidden = narrowest() * byId("board").offsetWidth >= SMALLEST_SPOT;
  if (byId("zoom").hidden) zoom(false);
}

function zoom(wanted) {
  byId("zoom").ariaPressed = wanted;
  byId("board").classList.toggle("zoomed", wanted);
  reveal(view.suggested ?? cursor, "center");
}

// Return the nearest spot in an arrow key's direction, where straying sideways counts double.
function neighbour(key) {
  const [[right, down], [x, y]] = [ARROWS[key], spotOf(cursor).centre];
  const ahead = view.spots.flatMap(({ id, centre }) => {
    const along = (centre[0] - x) * right + (centre[1] - y) * down;
    const aside = Math.abs((centre[0] - x) * down + (centre[1] - y) * right);
    return along > 1 ? [{ id, far: along + 2 * aside }] : [];
  });
  return ahead.sort((one, other) => one.far - other.far)[0]?.id ?? cursor;
}

byId("spots").addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  closeMenu();
  setCursor(neighbour(event.key));
  focusBoard();
  reveal(cursor);
});
byId("spots").addEventListener("focusin", ({ target }) => setCursor(target.dataset.spot));
byId("menu").addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  event.target[["ArrowDown", "ArrowRight"].includes(event.key) ? "nextElementSibling" : "previousElementSibling"]?.focus();
});
byId("zoom").onclick = () => zoom(byId("zoom").ariaPressed !== "true");
new ResizeObserver(() => view && offerZoom()).observe(byId("board"));
document.addEventListener("pointerdown", ({ target }) => byId("menu").contains(target) || closeMenu());
