// Picking a play on the board. What lights up is what the server's choices name.

import { closeMenu, decorate, focusBoard, popUp, reveal, setCursor, showBoard, spotOf } from "./board.js";
import { byId, choiceButton, details, make } from "./dom.js";
import { allowAnother, isSecondHalf } from "./keys.js";
import { drawLines } from "./lines.js";
import { ratingCards } from "./panels.js";

let view = null;
let play = null; // It is given the choice that is picked.
let selected = null; // the spot whose plays are lit
let hinted = null; // a choice

const sources = () => new Set(view.choices.map((choice) => choice.source).filter(Boolean));
const playsTo = (id) => view.choices.filter(({ source, target, always }) => target === id && (always || [null, selected].includes(source)));
const showAbout = (id) => byId("about").replaceChildren(...ratingCards(view, spotOf(id)));

// `follow` is the spot to keep selected, and `glide` the milliseconds that a piece takes to its new place.
export function offerPlays(shown, handle, { follow, glide }) {
  [view, play, hinted] = [shown, handle, null];
  const start = sources().has(follow) ? follow : sources().size === 1 ? [...sources()][0] : null;
  const [fallback] = [...sources(), ...view.choices.map((choice) => choice.target)].filter(Boolean);
  showBoard(view, { pick, glide, start, fallback });
  drawLines(view, []);
  select(start);
  reveal(start ?? view.suggested);
}

// Mark a hinted choice on the board, and leave the keyboard's place on its target.
export function markHint(choice) {
  hinted = choice;
  drawLines(view, [{ kind: "better", plays: [choice] }]);
  select(sources().has(choice.source) ? choice.source : selected);
  if (choice.target) setCursor(choice.target);
  reveal(choice.target);
}

export function letGo() {
  select(byId("menu").hidden && sources().size > 1 ? null : selected);
  focusBoard();
}

// Open the menu of several plays that have one target.
export function openMenu(plays, selectable = false) {
  const [id, items] = [plays[0].target, plays.map((choice) => choiceButton(choice, play))];
  const first = items.find((item) => Number(item.dataset.action) === hinted?.action);
  first?.classList.add("hinted");
  const selectInstead = () => {
    if (isSecondHalf()) return;
    select(id);
    focusBoard();
  };
  if (selectable) items.push(make("button", { type: "button", onclick: selectInstead }, "Select this piece"));
  showAbout(id);
  popUp(id, ...items, ...ratingCards(view, spotOf(id)));
  (first ?? items[0]).focus({ preventScroll: true });
}

function select(id, picked = id) {
  selected = id;
  closeMenu();
  const playable = sources();
  decorate((spot) => {
    const plays = playsTo(spot.id);
    const flags = {
      source: playable.has(spot.id) && id === null,
      selected: spot.id === id,
      target: plays.length > 0,
      risky: plays.some((choice) => choice.risky),
      hinted: spot.id === (hinted?.target ?? hinted?.source),
    };
    const badge = [...new Set(plays.map((choice) => choice.badge).filter(Boolean))].sort().join(" or ");
    return { flags, badge, more: plays.map((choice) => `${choice.label} ${details(choice)}`.trim()) };
  });
  showAbout(picked);
}

function pick(id) {
  setCursor(id);
  const [plays, spot] = [playsTo(id), spotOf(id)];
  // A click on a piece may be for its ratings, and not for a play to it.
  if (plays.length === 1 && !spot.pieces.length && !plays[0].risky) return play(plays[0]);
  allowAnother();
  const selectable = sources().has(id) && id !== selected;
  const onTheSpot = view.choices.filter((choice) => choice.source === id && choice.target === id);
  if (onTheSpot.length) {
    select(id);
    openMenu(onTheSpot);
  } else if (plays.length) {
    openMenu(plays, selectable);
  } else {
    select(selectable ? id : selected, id);
    if (spot.note && view.choices.length) popUp(id, make("p", { role: "status" }, spot.note));
  }
}
