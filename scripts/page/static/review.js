// The review of a match: a graph of the chances, each side's luck and losses, the account of the result, and the costliest mistakes.

import { byId, make, shape, sideMark } from "./dom.js";

const [WIDTH, HEIGHT] = [400, 110];
const points = (share, digits = 0) => (100 * share).toFixed(digits);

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
  const mistakes = review.mistakes.map((mistake) => {
    const words = make("span", {}, `Move ${mistake.move + 1}: ${mistake.words}`);
    const properties = { type: "button", className: "mistake", onclick: () => explain(mistake) };
    return make("button", properties, sideMark(mistake.player), words, make("b", {}, `−${points(mistake.loss, 1)}`));
  });
  byId("review-body").replaceChildren(
    graph(view, review, goTo),
    make("table", {}, head, ...rows),
    make("p", {}, review.verdict),
    make("h3", {}, mistakes.length ? "The costliest mistakes: pick one to see the better play" : "Neither side made a mistake worth naming."),
    ...mistakes,
  );
  byId("review").hidden = false;
  markMove(view);
}

export function markMove({ move }) {
  const now = byId("review").querySelector(".now");
  now?.setAttribute("transform", `translate(${Math.min(move * now.dataset.step, WIDTH)} 0)`);
}

// The first side's share is below the line, and the second's above it.
function graph({ names, goals }, { chances, mistakes }, goTo) {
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
  const key = make("figcaption", {}, "The chances of ", sideMark(0), names[0], " and ", sideMark(1), names[1], ". Dots are goals, and rings mistakes.");
  return make("figure", {}, picture, key);
}
