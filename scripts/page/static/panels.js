// What stands beside the board: ratings, commentary and hints.

import { byId, make, sideMark } from "./dom.js";

const HINT_TITLES = {
  choice: "would play",
  probability: "would play these, so often",
  value: "expects these scores (a win is 100%, a draw 50%)",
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

export const showAbout = (view, spot) => byId("about").replaceChildren(...ratingCards(view, spot));

let shownTeams = "";

export function showTeams({ teams, names }) {
  const key = JSON.stringify([teams, names]);
  if (key === shownTeams) return;
  shownTeams = key;
  byId("ratings").hidden = !teams.length;
  const tables = teams.map(({ headings, rows }, player) => {
    const head = make("tr", {}, make("td", { colSpan: 2 }), ...headings.map((text) => make("th", { scope: "col" }, make("span", {}, text))));
    const body = rows.map(({ shirt, name, ratings, status }) =>
      make(
        "tr",
        { className: status },
        make("td", {}, shirt),
        make("th", { scope: "row" }, name, status && make("small", {}, ` ${status}`)),
        ...ratings.map((value) => make("td", {}, `${value ?? ""}`)),
      ),
    );
    return make("table", {}, make("caption", {}, sideMark(player), names[player]), head, ...body);
  });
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

export function showBetter({ words, loss }, line) {
  const played = make("div", {}, `Played, for a loss of ${(100 * loss).toFixed(1)} points: ${words}`);
  byId("hint").replaceChildren(played, make("p", {}, "Better:"), make("ol", {}, ...line.map((play) => make("li", {}, play.words))));
}
