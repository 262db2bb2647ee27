// The start screen. Its agents, rule options and matches are the server's.

import { errand, request } from "./api.js";
import { byId, capital, fillSelect, make, onPress } from "./dom.js";
import { isSecondHalf } from "./keys.js";
import { addScreen, menu, navigate, refreshMenu, screen, setTitle, showScreen } from "./screens.js";

const PERSON = "";
const form = byId("new-match");
const seats = [0, 1].map((seat) => ({ who: byId(`seat-${seat}`), name: byId(`name-${seat}`) }));
const typed = {}; // by game, the rules that have been changed in the form

let shown = null; // the menu that is on the screen

export const chosenGame = () => form.elements.game.value;

const people = () => seats.map(({ who }) => who.value === PERSON);
const quickRules = (game) => ({ ...menu.games[game].quick, ...typed[game] });

// What is typed holds for every way to start, so a rule that cannot be used stops them all.
const button = (id, label, act, className = "") => {
  const onclick = () => isSecondHalf() || (form.reportValidity() && act());
  return make("button", { type: "button", id, className, onclick }, label);
};

function begin(question, paused = false) {
  errand(question, (view) => navigate(`#${view.id}`, { given: { view, paused } }));
}

const start = (wanted) => begin(() => request("POST", "matches", wanted));
const pickEleven = (wanted) => navigate("#eleven", { state: { wanted } });

function quickMatch(game) {
  const level = byId("levels").querySelector(":checked").value;
  return { game, rules: quickRules(game), seats: [{ name: seats[0].name.value }, { agent: `level-${level}` }] };
}

function matchInForm() {
  const entrants = seats.map(({ who, name }) => (who.value === PERSON ? { name: name.value } : { agent: who.value }));
  return { game: chosenGame(), rules: typed[chosenGame()] ?? {}, seats: entrants };
}

function showNames() {
  for (const { who, name } of seats) name.hidden = who.value !== PERSON;
}

function settingField({ key, label, most, value }) {
  if (most === null) return make("label", {}, make("input", { type: "checkbox", name: key, checked: value }), label);
  return make("label", {}, label, make("input", { type: "number", name: key, min: 1, max: most, value, required: true }));
}

function showGame(people) {
  const { agents, opponent, settings, lineups } = menu.games[chosenGame()];
  seats.forEach(({ who }, seat) => {
    fillSelect(who, agents);
    who.prepend(new Option("A person", PERSON));
    who.value = people[seat] ? PERSON : opponent;
  });
  const fields = settings.map((setting) => settingField({ ...setting, value: typed[chosenGame()]?.[setting.key] ?? setting.value }));
  byId("settings").replaceChildren(...fields);
  byId("pick-eleven").hidden = !lineups;
  showNames();
}

// Each one-click button says what rules it plays by: the numbers, and the flags that are not the usual.
function showQuickRules() {
  for (const [game, { settings }] of Object.entries(menu.games)) {
    const told = settings.flatMap(({ key, label, most, value }) => {
      const [chosen, name] = [quickRules(game)[key] ?? value, label.split(":")[0]];
      return most === null && chosen === value ? [] : [`${name}: ${most === null ? (chosen ? "on" : "off") : chosen}`];
    });
    byId(`play-${game}`)?.querySelector("small").replaceChildren(told.join(" · "));
  }
}

function showQuickStart() {
  const levels = Array.from({ length: menu.levels }, (_, at) => {
    const [value, checked] = [at + 1, at + 1 === Number(localStorage.level ?? 1)];
    const input = make("input", { type: "radio", name: "level", value, checked, onchange: () => (localStorage.level = value) });
    return make("label", {}, input, `${value}`);
  });
  const games = Object.keys(menu.games);
  const quick = games.filter((game) => menu.games[game].quick);
  const plays = quick.map((game) => button(`play-${game}`, `Play ${capital(game)}`, () => start(quickMatch(game)), "main choice"));
  for (const play of plays) play.append(make("small"));
  const setUp = (game) => navigate("#position", { state: { table: { game, rules: typed[game] ?? {} } } });
  byId("levels").replaceChildren(...levels);
  byId("quick").replaceChildren(...plays);
  byId("other-starts").replaceChildren(
    ...games.map((game) => button(`set-up-${game}`, `Set up a ${capital(game)} position`, () => setUp(game))),
    ...quick.filter((game) => menu.games[game].lineups).map((game) => button(`eleven-${game}`, "Pick your eleven", () => pickEleven(quickMatch(game)))),
  );
  showQuickRules();
}

function matchRow({ id, title, standing, on, changed }) {
  const when = new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const remove = () => confirm(`Delete this match for good?\n${title}`) && errand(() => request("DELETE", `matches/${id}`), refresh, refresh);
  const row = make(
    "li",
    {},
    make("span", {}, title, make("small", {}, `${standing} · ${when}`)),
    make("button", { type: "button", onclick: () => navigate(`#${id}`, { given: {} }) }, on ? "Go on" : "Look back"),
    make("button", { type: "button", onclick: remove }, "Delete"),
  );
  row.dataset.match = id;
  return row;
}

// What is unchanged is left alone, so that neither a half-filled form nor a click is lost.
function showMenu() {
  const differs = (part) => JSON.stringify(shown?.[part]) !== JSON.stringify(menu[part]);
  if (differs("games")) {
    if (!shown) form.elements.game.value = menu.first;
    showGame(shown ? people() : [true, false]);
    for (const { name } of seats) name.maxLength = menu.name_length;
    showQuickStart();
  }
  if (differs("matches")) byId("matches").replaceChildren(...menu.matches.map(matchRow));
  byId("kept").hidden = !menu.matches.length;
  shown = menu;
}

const refresh = () => refreshMenu().then(showMenu);

function open() {
  showMenu();
  showScreen("setup");
  setTitle();
  byId("setup").querySelector("button").focus({ preventScroll: true });
}

form.onchange = ({ target }) => {
  if (target.name === "game") showGame(people());
  showNames();
};
byId("settings").oninput = ({ target }) => {
  if (!target.checkValidity()) return;
  (typed[chosenGame()] ??= {})[target.name] = target.type === "number" ? target.valueAsNumber : target.checked;
  showQuickRules();
};
form.onsubmit = (event) => {
  event.preventDefault();
  if (!isSecondHalf()) start(matchInForm());
};
byId("record-file").onchange = ({ target }) => {
  const [file, number] = [target.files[0], byId("record-number").valueAsNumber];
  const question = async () => {
    // A record stays text all the way, since its seed is too large for a JavaScript number.
    const lines = (await file.text()).split("\n").filter((line) => line.trim());
    target.value = "";
    if (!lines[number - 1]) throw new Error(`the file has ${lines.length} lines, so there is no match ${number}`);
    return request("POST", "records", lines[number - 1]);
  };
  if (file) begin(question, true);
};
onPress({
  "pick-eleven": () => form.reportValidity() && pickEleven(matchInForm()),
  swap: () => {
    for (const part of ["who", "name"]) {
      const [one, other] = seats.map((seat) => seat[part]);
      [one.value, other.value] = [other.value, one.value];
    }
    showNames();
  },
});
addEventListener("focus", () => screen === "setup" && refresh());
addScreen("setup", { open });
