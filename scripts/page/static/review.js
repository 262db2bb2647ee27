// The review of a match: a graph of the chances, each side's luck and losses, the account of the result, and the mistakes.

import { byId, make, shape, sideMark } from "./dom.js";

const [WIDTH, HEIGHT] = [400, 110];
const COSTLIEST = 3; // so many of each side's mistakes are listed at first

export const points = (share, digits = 0) => (100 * share).toFixed(digits);

export function showProgress({ done, total }) {
  const bar = make("progress", done ? { value: done, max: total } : {});
  byId("review-body").replaceChildren(make("label", {}, "Going through the match… ", bar));
  byId("review").hidden = false;
}

// `goTo` is given a move, and `explain` a mistake.
export function showReview(view, review, { goTo, explain }) {
  const head = make("tr", {}, make("td"), ...["luck", "lost by mistakes"].map((text) => make("th", { scope: "col" }, text)));
  const rows = review.players.map(({ luck, loss }, player) => {
    const figures = [`${luck < 0 ? "−" : "+"}${points(Math.abs(luck))}`, points(loss)];
    return make("tr", {}, make("th", { scope: "row" }, sideMark(player), view.names[player]), ...figures.map((text) => make("td", {}, text)));
  });
  const ranked = review.mistakes.toSorted((one, other) => other.loss - one.loss);
  const costliest = ranked.filter((mistake) => ranked.filter(({ player }) => player === mistake.player).indexOf(mistake) < COSTLIEST);
  const row = (mistake) => {
    const words = make("span", {}, make("small", {}, `${mistake.clock} `), mistake.missed);
    const properties = { type: "button", className: "mistake", onclick: () => explain(mistake) };
    const button = make("button", properties, sideMark(mistake.player), words, make("b", {}, `−${points(mistake.loss, 1)}`));
    button.dataset.move = mistake.move;
    return button;
  };
  const all = make("details", { id: "every-mistake" }, make("summary", {}, `All ${ranked.length} mistakes, in order`), ...review.mistakes.map(row));
  byId("review-body").replaceChildren(
    graph(view, review, costliest, goTo),
    make("h3", {}, ranked.length ? "Each side's costliest turns: pick one to see a better one" : "Neither side made a mistake worth naming."),
    ...costliest.map(row),
    ...(ranked.length > costliest.length ? [all] : []),
    make("table", {}, head, ...rows),
    make("p", {}, review.verdict),
  );
  byId("review").hidden = false;
  markMove(view, null);
}

// Mark the move that is shown in the graph, and the `mistake` that is being explained in the lists.
export function markMove({ move }, mistake) {
  const now = byId("review").querySelector(".now");
  now?.setAttribute("transform", `translate(${Math.min(move * now.dataset.step, WIDTH)} 0)`);
  for (const row of byId("review").querySelectorAll("button.mistake")) row.ariaCurrent = row.dataset.move === `${mistake?.move}`;
}

export function showAllMistakes() {
  byId("every-mistake")?.setAttribute("open", "");
  [...byId("review").querySelectorAll("[aria-current=true]")].at(-1).focus();
}

// The first side's share is below the line, and the second's above it.
function graph({ names, goals }, { chances }, mistakes, goTo) {
  const step = WIDTH / Math.max(chances.length - 1, 1);
  const at = (move) => [move * step, HEIGHT * (1 - chances[move])];
  const line = chances.map((_, move) => at(move).join(",")).join(" ");
  const dot = (move, kind) => shape("circle", { cx: at(move)[0], cy: at(move)[1], r: 4, class: kind });
  const picture = shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `The chances of ${names[0]} and ${names[1]}, move by move` },
    shape("rect", { width: WIDTH, height: HEIGHT, class: "area-1" }),
    shape("polygon", { points: `0,${HEIGHT} ${line} ${WIDTH},${HEIGHT}`, class: "area-0" }),
    shape("path", { d: `M0 ${HEIGHT / 2}H${WIDTH}`, class: "even" }),
    shape("polyline", { points: line }),
    ...goals.map(({ move }) => dot(move, "goal")),
    ...mistakes.map(({ move }) => dot(move, "mistake")),
    shape("path", { d: `M0 0V${HEIGHT}`, class: "now", "data-step": step }),
  );
  picture.onclick = ({ clientX }) => {
    const { left, width } = picture.getBoundingClientRect();
    goTo(Math.round(((clientX - left) / width) * (chances.length - 1)));
  };
  const key = make("figcaption", {}, "The chances of ", sideMark(0), names[0], " and ", sideMark(1), names[1], ", as the champion judges them. Dots are goals, and rings are the costliest mistakes.");
  return make("figure", {}, picture, key);
}
