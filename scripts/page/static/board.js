// The picture, with a button on each of its spots. What lights up is what the server's choices name.

import { drawPlays } from "./arrows.js";
import { byId, choiceButton, details, make } from "./dom.js";
import { isSecondHalf } from "./keys.js";
import { ratingCards } from "./panels.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SMALLEST_SPOT = 30; // pixels, below which the board offers to grow
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Board {
  #buttons = new Map();
  #view = null;
  #selected = null; // the spot whose plays are lit
  #cursor = null; // the spot that Tab leads to, and the one that has the focus whenever any has
  #hinted = null;

  // `play` is given a choice, and `look` the spot that was last picked or null, whenever the selection changes.
  constructor({ play, look }) {
    this.play = play;
    this.look = look;
    byId("spots").addEventListener("keydown", (event) => this.#moveCursor(event, this.#neighbour(event.key)));
    byId("spots").addEventListener("focusin", ({ target }) => this.#setCursor(target.dataset.spot));
    byId("zoom").onclick = () => this.#zoom(byId("zoom").ariaPressed !== "true");
    new ResizeObserver(() => this.#view && this.#offerZoom()).observe(byId("board"));
    byId("menu").addEventListener("keydown", (event) => {
      const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
      if (!sibling) return;
      event.preventDefault();
      event.target[sibling]?.focus();
    });
    document.addEventListener("pointerdown", (event) => {
      if (!byId("menu").contains(event.target)) byId("menu").hidden = true;
    });
  }

  // The choices that can be made now: those of the selected spot, and those that need none.
  get #offered() {
    return this.#view.choices.filter((choice) => choice.source === null || choice.source === this.#selected);
  }

  // `follow` is the spot to keep selected, and `glide` the milliseconds that a piece takes to its new place.
  show(view, follow, glide) {
    const hadFocus = byId("board").contains(document.activeElement);
    this.#view = view;
    this.#hinted = null;
    this.#paint(glide);
    this.#placeSpots();
    this.#offerZoom();
    drawPlays(view, []);
    const sources = this.#sources();
    const start = sources.has(follow) ? follow : sources.size === 1 ? [...sources][0] : null;
    const lit = [...sources, ...view.choices.map((choice) => choice.target)].filter(Boolean);
    const stays = this.#buttons.has(this.#cursor) ? this.#cursor : null;
    this.#setCursor(start ?? stays ?? lit[0] ?? view.spots[view.spots.length >> 1].id);
    this.#select(start);
    if (hadFocus) this.focus();
    this.#reveal(start ?? view.suggested);
  }

  // Draw a line of plays. If the first is `playable`, the keyboard is left on its target.
  mark(plays, playable) {
    const [first = null] = plays;
    this.#hinted = first;
    drawPlays(this.#view, plays);
    this.#select(playable && first?.source ? first.source : this.#selected);
    this.#setCursor(first?.target ?? this.#cursor);
    this.#reveal(first?.target);
    if (playable) this.focus();
  }

  focus() {
    this.#buttons.get(this.#cursor).focus({ preventScroll: true });
  }

  letGo() {
    if (!byId("menu").hidden) this.#select(this.#selected);
    else if (this.#sources().size > 1) this.#select(null);
    this.focus();
  }

  #setCursor(id) {
    this.#cursor = id;
    for (const [each, button] of this.#buttons) button.tabIndex = each === id ? 0 : -1;
  }

  #offerZoom() {
    const spot = (Math.min(...this.#view.spots.map(({ size }) => size[0])) * byId("board").offsetWidth) / this.#view.size[0];
    byId("zoom").hidden = spot >= SMALLEST_SPOT;
    if (byId("zoom").hidden) this.#zoom(false);
  }

  #zoom(wanted) {
    byId("zoom").ariaPressed = wanted;
    byId("board").classList.toggle("zoomed", wanted);
    this.#reveal(this.#view.suggested ?? this.#cursor, "center");
  }

  #reveal(id, place = "nearest") {
    if (byId("board").matches(".zoomed")) this.#buttons.get(id)?.scrollIntoView({ block: place, inline: place });
  }

  #sources() {
    return new Set(this.#view.choices.map((choice) => choice.source).filter(Boolean));
  }

  #spot(id) {
    return this.#view.spots.find((spot) => spot.id === id) ?? null;
  }

  #paint(glide) {
    const moving = () => [...byId("picture").querySelectorAll("[data-moves]")];
    const place = (part) => `${DOMMatrix.fromMatrix(part.transform.baseVal.consolidate().matrix)}`;
    const before = new Map(moving().map((part) => [part.dataset.moves, place(part)]));
    const drawn = new DOMParser().parseFromString(this.#view.picture, "image/svg+xml");
    byId("picture").replaceChildren(drawn.documentElement);
    if (!glide || calm.matches) return;
    for (const part of moving()) {
      const [from, to] = [before.get(part.dataset.moves), place(part)];
      if (from && from !== to) part.animate({ transform: [from, to] }, { duration: glide, easing: "ease-out" });
    }
  }

  // Buttons outlive a move, so that the keyboard's place on the board does too.
  #placeSpots() {
    const [width, height] = this.#view.size;
    byId("spots").style.setProperty("--spot", Math.min(...this.#view.spots.map(({ size }) => size[0])) / width);
    for (const [id, button] of this.#buttons) {
      if (this.#spot(id)) continue;
      button.remove();
      this.#buttons.delete(id);
    }
    for (const { id, centre, size } of this.#view.spots) {
      if (!this.#buttons.has(id)) {
        const button = make("button", { type: "button", onclick: () => isSecondHalf() || this.#pick(id) }, make("span"));
        button.dataset.spot = id;
        this.#buttons.set(id, byId("spots").appendChild(button));
      }
      Object.assign(this.#buttons.get(id).style, {
        left: `${(100 * (centre[0] - size[0] / 2)) / width}%`,
        top: `${(100 * (centre[1] - size[1] / 2)) / height}%`,
        width: `${(100 * size[0]) / width}%`,
        height: `${(100 * size[1]) / height}%`,
      });
    }
  }

  #select(id, picked = id) {
    this.#selected = id;
    byId("menu").hidden = true;
    const [sources, offered] = [this.#sources(), this.#offered];
    for (const spot of this.#view.spots) {
      const button = this.#buttons.get(spot.id);
      const plays = offered.filter((choice) => choice.target === spot.id);
      const flags = {
        source: sources.has(spot.id) && id === null,
        selected: spot.id === id,
        target: plays.length > 0,
        risky: plays.some((choice) => choice.risky),
        hinted: spot.id === this.#hinted?.target,
      };
      button.className = Object.keys(flags).filter((flag) => flags[flag]).join(" ");
      button.firstChild.textContent = [...new Set(plays.map((choice) => choice.badge).filter(Boolean))].sort().join(" or ");
      button.title = [spot.label, ...plays.map((choice) => `${choice.label} ${details(choice)}`.trim())].join("\n");
      button.ariaLabel = button.title + (flags.selected ? "\nselected" : flags.source ? "\ncan play" : "");
    }
    this.look(this.#spot(picked));
  }

  #pick(id) {
    this.#setCursor(id);
    const plays = this.#offered.filter((choice) => choice.target === id);
    const sources = this.#sources();
    const selectable = sources.has(id) && id !== this.#selected;
    const onTheSpot = this.#view.choices.filter((choice) => choice.source === id && choice.target === id);
    if (onTheSpot.length) {
      this.#select(id);
      this.#openMenu(id, onTheSpot, false);
    } else if (plays.length === 1 && !this.#spot(id).pieces.length && !plays[0].risky) {
      this.play(plays[0]);
    } else if (plays.length) {
      this.#openMenu(id, plays, selectable); // a click on a piece may be for its ratings, and not for a play to it
    } else {
      this.#select(selectable ? id : this.#selected, id);
      const { note } = this.#spot(id);
      if (note && this.#view.choices.length) this.#popUp(id, make("p", { role: "status" }, note));
    }
  }

  #openMenu(id, plays, selectable) {
    const items = plays.map((choice) => choiceButton(choice, this.play));
    const first = items.find((item) => Number(item.dataset.action) === this.#hinted?.action);
    first?.classList.add("hinted");
    const selectInstead = () => {
      this.#select(id);
      this.focus();
    };
    if (selectable) items.push(make("button", { type: "button", onclick: selectInstead }, "Select this piece"));
    this.look(this.#spot(id));
    this.#popUp(id, ...items, ...ratingCards(this.#view, this.#spot(id)));
    (first ?? items[0]).focus({ preventScroll: true });
  }

  #popUp(id, ...items) {
    const [menu, spot, board] = [byId("menu"), this.#buttons.get(id), byId("sheet")];
    menu.replaceChildren(...items);
    menu.hidden = false;
    const left = spot.offsetLeft + spot.offsetWidth / 2 - menu.offsetWidth / 2;
    const low = spot.offsetTop > board.offsetHeight / 2;
    menu.style.left = `${Math.max(0, Math.min(left, board.offsetWidth - menu.offsetWidth))}px`;
    menu.style.top = `${Math.max(0, low ? spot.offsetTop - menu.offsetHeight : spot.offsetTop + spot.offsetHeight)}px`;
    menu.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  // The nearest spot in an arrow key's direction, where straying sideways counts double.
  #neighbour(key) {
    if (!(key in ARROWS)) return null;
    const [[right, down], [x, y]] = [ARROWS[key], this.#spot(this.#cursor).centre];
    const ahead = this.#view.spots.flatMap(({ id, centre }) => {
      const along = (centre[0] - x) * right + (centre[1] - y) * down;
      const aside = Math.abs((centre[0] - x) * down + (centre[1] - y) * right);
      return along > 1 ? [{ id, far: along + 2 * aside }] : [];
    });
    return ahead.sort((one, other) => one.far - other.far)[0]?.id ?? this.#cursor;
  }

  #moveCursor(event, id) {
    if (id === null) return;
    event.preventDefault();
    byId("menu").hidden = true;
    this.#setCursor(id);
    this.focus();
    this.#reveal(id);
  }
}
