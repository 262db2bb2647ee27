// The form that starts a match. Its agents and rule options are the server's.

import { byId, fillSelect, make } from "./dom.js";

const PERSON = "";
const form = byId("new-match");
const seats = [0, 1].map((seat) => ({ who: byId(`seat-${seat}`), name: byId(`name-${seat}`) }));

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

// `start` is given the request for a new match, and `open` a function that reads the chosen record.
export function prepareSetup(menu, { start, open }) {
  form.elements.game.value = menu.first;
  showGame(menu.games[menu.first], [true, false]);
  for (const { name } of seats) name.maxLength = menu.name_length;

  form.onchange = ({ target }) => {
    if (target.name === "game") showGame(menu.games[target.value], seats.map(({ who }) => who.value === PERSON));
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
