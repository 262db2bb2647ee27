// The picture, with a button on each of its spots. What lights up is what the server's choices name.

import { byId, choiceButton, details, make } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Board {
  #buttons = new Map();
  #view = null;
  #selected = null; // the spot whose plays are lit
  #cursor = null; // the spot that Tab leads to
  #hinted = null;

  // `play` is given a choice, and `look` the spot that was last picked or null, whenever the selection changes.
  constructor({ play, look }) {
    this.play = play;
    this.look = look;
    byId("spots").addEventListener("keydown", (event) => this.#moveCursor(event, this.#neighbour(event.key)));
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
    const sources = this.#sources();
    const start = sources.has(follow) ? follow : sources.size === 1 ? [...sources][0] : null;
    const lit = [...sources, ...view.choices.map((choice) => choice.target)].filter(Boolean);
    if (start) this.#cursor = start;
    else if (!this.#buttons.has(this.#cursor)) this.#cursor = lit[0] ?? view.spots[view.spots.length >> 1].id;
    this.#select(start);
    if (hadFocus) this.focus();
  }

  hint(choice) {
    this.#hinted = choice;
    this.#cursor = choice.target ?? choice.source ?? this.#cursor;
    this.#select(choice.source ?? this.#selected);
  }

  focus() {
    this.#buttons.get(this.#cursor).focus({ preventScroll: true });
  }

  letGo() {
    if (!byId("menu").hidden) this.#select(this.#selected);
    else if (this.#sources().size > 1) this.#select(null);
    this.focus();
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
    for (const [id, button] of this.#buttons) {
      if (this.#spot(id)) continue;
      button.remove();
      this.#buttons.delete(id);
    }
    for (const { id, centre, size } of this.#view.spots) {
      if (!this.#buttons.has(id)) {
        const button = make("button", { type: "button", onclick: () => this.#pick(id) }, make("span"));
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
        hinted: plays.includes(this.#hinted),
      };
      button.className = Object.keys(flags).filter((flag) => flags[flag]).join(" ");
      button.firstChild.textContent = [...new Set(plays.map((choice) => choice.badge).filter(Boolean))].sort().join(" or ");
      button.title = [spot.label, ...plays.map((choice) => `${choice.label} ${details(choice)}`.trim())].join("\n");
      button.ariaLabel = button.title + (flags.selected ? "\nselected" : flags.source ? "\ncan play" : "");
      button.tabIndex = spot.id === this.#cursor ? 0 : -1;
    }
    this.look(this.#spot(picked));
  }

  #pick(id) {
    this.#cursor = id;
    const plays = this.#offered.filter((choice) => choice.target === id);
    const sources = this.#sources();
    const selectable = sources.has(id) && id !== this.#selected;
    const onTheSpot = this.#view.choices.filter((choice) => choice.source === id && choice.target === id);
    if (onTheSpot.length) {
      this.#select(id);
      this.#openMenu(id, onTheSpot, false);
    } else if (plays.length === 1 && !selectable && !plays[0].risky) {
      this.play(plays[0]);
    } else if (plays.length) {
      this.#openMenu(id, plays, selectable); // a click on a team-mate may mean him, and not a pass to him
    } else {
      this.#select(sources.size === 1 ? this.#selected : selectable ? id : null, id);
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
    this.#popUp(id, ...items);
    (first ?? items[0]).focus({ preventScroll: true });
  }

  #popUp(id, ...items) {
    const [menu, spot, board] = [byId("menu"), this.#buttons.get(id), byId("board")];
    menu.replaceChildren(...items);
    menu.hidden = false;
    const left = spot.offsetLeft + spot.offsetWidth / 2 - menu.offsetWidth / 2;
    const low = spot.offsetTop > board.offsetHeight / 2;
    menu.style.left = `${Math.max(0, Math.min(left, board.offsetWidth - menu.offsetWidth))}px`;
    menu.style.top = `${low ? spot.offsetTop - menu.offsetHeight : spot.offsetTop + spot.offsetHeight}px`;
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
    for (const [each, button] of this.#buttons) button.tabIndex = each === id ? 0 : -1;
    this.#cursor = id;
    this.focus();
  }
}
