// What stands beside the board: ratings, commentary and hints.

import { byId, make, sideMark } from "./dom.js";

const HINT_TITLES = {
  choice: "would play",
  probability: "would play these, so often",
  worth: "expects these scores (a win is 100%, a draw 50%)",
};

// The ratings of the pieces on a spot.
export function showAbout(view, spot) {
  const cards = (spot?.pieces ?? []).map(([player, number]) => {
    const { headings, rows } = view.teams[player];
    const { shirt, name, ratings, status } = rows[number];
    const figures = ratings.map((value, at) => value !== null && make("span", {}, `${headings[at]} `, make("b", {}, `${value}`)));
    const title = make("b", {}, sideMark(player), `${shirt} ${name}${status && ` (${status})`}`);
    return make("p", { className: "card" }, title, ...figures);
  });
  byId("about").replaceChildren(...cards);
}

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

export function showCommentary({ lines, move }) {
  const items = lines.map(({ player, text, notable }) => make("li", { className: notable ? "notable" : "" }, sideMark(player), text));
  byId("lines").replaceChildren(...items.reverse());
  byId("spoken").textContent = lines.filter((line) => line.move === move).map((line) => line.text).join(". ");
}

// `play` is null where the choices can only be looked at.
export function showHint(adviser, { view, choices }, play) {
  const rows = choices.map(({ action, words, value }) => {
    const button = make("button", { type: "button", disabled: !play, onclick: (event) => event.detail > 1 || play(action) }, make("span", {}, words));
    if (view !== "choice") button.append(make("meter", { value }), make("b", {}, `${(100 * value).toFixed(1)}%`));
    return button;
  });
  byId("hint").replaceChildren(make("p", {}, `${adviser} ${HINT_TITLES[view]}:`), ...rows);
  (rows[0] ?? byId("hint")).scrollIntoView({ block: "nearest" });
}
