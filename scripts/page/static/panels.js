// What stands beside the board: the buttons, ratings, commentary and hints.

import { byId, make, sideMark } from "./dom.js";

const HINT_TITLES = {
  choice: "would play",
  probability: "would play with these probabilities",
  value: "expects these scores (a draw is 50%)",
};

// The ratings of the pieces on a spot.
export function ratingCards(view, spot) {
  return (spot?.pieces ?? []).map(([player, number]) => {
    const { headings, rows } = view.teams[player];
    const { shirt, name, ratings, status } = rows[number];
    const figures = ratings.map((value, at) => value !== null && make("span", {}, `${headings[at]} `, make("b", {}, `${value}`)));
    const title = make("b", {}, sideMark(player), `${shirt} ${name}${status && ` (${status})`}`);
    return make("p", { className: "card" }, title, ...figures);
  });
}

// Show the row of buttons for a match that is "on" or "over", for a "mistake" or for a "table".
export function showBar(name) {
  byId("match").dataset.bar = name;
  for (const bar of byId("actions").children) bar.hidden = bar.dataset.bar !== name;
}

// `nameCell` may give a row something in place of its name.
export function teamTable({ headings, rows }, nameCell = () => null) {
  const head = make("tr", {}, make("td", { colSpan: 2 }), ...headings.map((text) => make("th", { scope: "col" }, make("span", {}, text))));
  const body = rows.map((row, at) =>
    make(
      "tr",
      { className: row.status },
      make("td", {}, row.shirt),
      make("th", { scope: "row" }, nameCell(row, at) ?? row.name, row.status && make("small", {}, ` ${row.status}`)),
      ...row.ratings.map((value) => make("td", {}, `${value ?? ""}`)),
    ),
  );
  return make("table", { className: "team" }, head, ...body);
}

let shownTeams = "";

export function showTeams({ teams, names }) {
  const key = JSON.stringify([teams, names]);
  if (key === shownTeams) return;
  shownTeams = key;
  byId("ratings").hidden = !teams.length;
  const tables = teams.map((team) => teamTable(team));
  tables.forEach((table, player) => table.createCaption().append(sideMark(player), names[player]));
  byId("teams").replaceChildren(...tables);
}

let told = ""; // whose lines are in the list, which is long and so only added to or cut

// A notable line, and each goal, leads to its move.
export function showCommentary({ id, taken_back, lines, goals, move }, goTo) {
  const list = byId("lines");
  const link = (line, text) => make("button", { type: "button", onclick: () => goTo(line.move) }, sideMark(line.player), text);
  if (told !== `${id} ${taken_back}`) for (const part of [list, byId("goals")]) part.replaceChildren();
  told = `${id} ${taken_back}`;
  while (list.childElementCount > lines.length) list.firstChild.remove();
  for (const line of lines.slice(list.childElementCount)) {
    list.prepend(line.notable ? make("li", { className: "notable" }, link(line, line.text)) : make("li", {}, sideMark(line.player), line.text));
  }
  byId("goals").append(...goals.slice(byId("goals").childElementCount).map((line) => Object.assign(link(line, line.goal), { title: line.text })));
  byId("spoken").textContent = lines.filter((line) => line.move === move).map((line) => line.text).join(". ");
}

// The first choice is the adviser's own. `play` is null where they can only be looked at.
export function showHint(adviser, { view, choices }, play) {
  const rows = choices.map((choice, at) => {
    const properties = { type: "button", className: at ? "" : "hinted", disabled: !play, onclick: () => play(choice) };
    const button = make("button", properties, make("span", {}, choice.words));
    if (view !== "choice") button.append(make("meter", { value: choice.value }), make("b", {}, `${(100 * choice.value).toFixed(1)}%`));
    return button;
  });
  byId("hint").replaceChildren(make("p", {}, `${adviser} ${HINT_TITLES[view]}:`), ...rows);
  (rows[0] ?? byId("hint")).scrollIntoView({ block: "nearest" });
}
