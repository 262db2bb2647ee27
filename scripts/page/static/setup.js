// The start screen. Its agents, rule options and matches are the server's.

import { byId, fillSelect, make } from "./dom.js";

const PERSON = "";
const form = byId("new-match");
const seats = [0, 1].map((seat) => ({ who: byId(`seat-${seat}`), name: byId(`name-${seat}`) }));

let menu = null;
let handlers = null;

export const chosenGame = () => form.elements.game.value;

function showNames() {
  for (const { who, name } of seats) name.hidden = who.value !== PERSON;
}

function settingField({ key, label, most, value }) {
  if (most === null) return make("label", {}, make("input", { type: "checkbox", name: key, checked: value }), label);
  return make("label", {}, label, make("input", { type: "number", name: key, min: 1, max: most, value, required: true }));
}

function showGame({ agents, opponent, settings }, people) {
  seats.forEach(({ who }, seat) => {
    fillSelect(who, agents);
    who.prepend(new Option("A person", PERSON));
    who.value = people[seat] ? PERSON : opponent;
  });
  byId("settings").replaceChildren(...settings.map(settingField));
  showNames();
}

const people = () => seats.map(({ who }) => who.value === PERSON);

function showQuickStart() {
  const levels = Array.from({ length: menu.levels }, (_, at) => {
    const [value, checked] = [at + 1, at + 1 === Number(localStorage.level ?? 1)];
    const input = make("input", { type: "radio", name: "level", value, checked, onchange: () => (localStorage.level = value) });
    return make("label", {}, input, `${value}`);
  });
  const buttons = Object.entries(menu.games).flatMap(([game, { quick }]) => {
    const seat = () => ({ agent: `level-${byId("levels").querySelector(":checked").value}` });
    const onclick = () => handlers.start({ game, rules: quick, seats: [{ name: seats[0].name.value }, seat()] });
    return quick ? [make("button", { type: "button", id: `play-${game}`, className: "main", onclick }, `Play ${game[0].toUpperCase()}${game.slice(1)}`)] : [];
  });
  byId("levels").replaceChildren(...levels);
  byId("quick").replaceChildren(...buttons);
}

function matchRow({ id, title, standing, on, changed }) {
  const when = new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const remove = () => confirm(`Delete this match for good?\n${title}`) && handlers.remove(id);
  const row = make(
    "li",
    {},
    make("span", {}, title, make("small", {}, `${standing} · ${when}`)),
    make("button", { type: "button", onclick: () => handlers.resume(id) }, on ? "Go on" : "Look back"),
    make("button", { type: "button", onclick: remove }, "Delete"),
  );
  row.dataset.match = id;
  return row;
}

// What is unchanged is left alone, so that neither a half-filled form nor a click is lost.
export function showMenu(fresh) {
  const old = menu;
  const differs = (part) => JSON.stringify(old?.[part]) !== JSON.stringify(fresh[part]);
  menu = fresh;
  if (differs("games")) {
    if (!old) form.elements.game.value = menu.first;
    showGame(menu.games[chosenGame()], old ? people() : [true, false]);
    for (const { name } of seats) name.maxLength = menu.name_length;
    showQuickStart();
  }
  if (differs("matches")) byId("matches").replaceChildren(...menu.matches.map(matchRow));
  byId("kept").hidden = !menu.matches.length;
}

// `start` is given the request for a new match, `open` a function that reads the chosen record, and the others an id.
export function prepareSetup({ start, open, resume, remove }) {
  handlers = { start, resume, remove };
  form.onchange = ({ target }) => {
    if (target.name === "game") showGame(menu.games[target.value], people());
    showNames();
  };
  byId("swap").onclick = () => {
    for (const part of ["who", "name"]) {
      const [one, other] = seats.map((seat) => seat[part]);
      [one.value, other.value] = [other.value, one.value];
    }
    showNames();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const inputs = [...byId("settings").querySelectorAll("input")];
    start({
      game: chosenGame(),
      rules: Object.fromEntries(inputs.map((input) => [input.name, input.type === "number" ? input.valueAsNumber : input.checked])),
      seats: seats.map(({ who, name }) => (who.value === PERSON ? { name: name.value } : { agent: who.value })),
    });
  };
  byId("record-file").onchange = ({ target }) => {
    const [file, number] = [target.files[0], byId("record-number").valueAsNumber];
    if (!file) return;
    open(async () => {
      // A record stays text all the way, since its seed is too large for a JavaScript number.
      const lines = (await file.text()).split("\n").filter((line) => line.trim());
      target.value = "";
      if (!lines[number - 1]) throw new Error(`the file has ${lines.length} lines, so there is no match ${number}`);
      return lines[number - 1];
    });
  };
}
