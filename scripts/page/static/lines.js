// A *line* is a turn's plays, of the `kind` "played" or "better". It is drawn over the picture, and written beside it.

import { paint, reveal } from "./board.js";
import { byId, make, shape } from "./dom.js";

const HEAD = 17; // the length of an arrow's head
const APART = 6; // how far an arrow is moved aside, so that two along one way can both be seen
const GLIDE = 200; // milliseconds

function arrow(from, to, aside, number) {
  const [across, down] = [to[0] - from[0], to[1] - from[1]];
  const [tip, angle] = [Math.hypot(across, down) - 6, (Math.atan2(down, across) * 180) / Math.PI];
  const path = shape("path", { d: `M6 -3.5H${tip - HEAD}V${-HEAD / 2}L${tip} 0L${tip - HEAD} ${HEAD / 2}V3.5H6z` });
  const upright = { transform: `translate(${0.4 * tip} ${aside < 0 ? -12 : 12}) rotate(${-angle})` };
  const label = shape("g", upright, shape("circle", { r: 12 }), shape("text", { y: 6.5 }, `${number}`));
  return shape("g", { transform: `translate(${from}) rotate(${angle}) translate(0 ${aside})` }, path, ...(number ? [label] : []));
}

// A play that moves nothing from one spot to another, such as a discard, is a ring with a word.
function ring([x, y], aside, word) {
  const label = shape("text", { y: aside > 0 ? 68 : -54, class: "word" }, word);
  return shape("g", { transform: `translate(${x} ${y})` }, shape("circle", { r: 30 + aside / 2, class: "ring" }), label);
}

// A line may have `only`, the index of the one play to draw.
export function drawLines({ size, spots }, lines) {
  const centre = (id) => spots.find((spot) => spot.id === id)?.centre;
  const drawn = lines.map(({ kind, plays, only }) => {
    const aside = lines.length > 1 ? (kind === "played" ? -APART : APART) : 0;
    const numbered = plays.filter(({ source, target }) => source || target).length > 1;
    const marks = plays.flatMap(({ source, target, badge }, at) => {
      const [from, to] = [centre(source), centre(target)];
      if ((only ?? at) !== at || !(from || to)) return [];
      return [from && to && source !== target ? arrow(from, to, aside, numbered && at + 1) : ring(to ?? from, aside, to ? "" : badge)];
    });
    return shape("g", { class: kind }, ...marks);
  });
  byId("arrows").setAttribute("viewBox", `0 0 ${size[0]} ${size[1]}`);
  byId("arrows").replaceChildren(...drawn);
}

// Write `lines`, each with a `title`, into the panel. A click on a title draws that line alone, and a click on a play
// shows the position before it. The lines `atFirst` are drawn at the start, and again after a second click.
export function showLines(view, lines, atFirst, caption) {
  const told = make("p", { className: "caption" }, caption);
  const draw = (shown, button, at = 0) => {
    for (const each of byId("hint").querySelectorAll("button")) each.ariaPressed = each === button;
    paint(shown[0].plays[at].picture, GLIDE);
    drawLines(view, shown);
    reveal(shown.at(-1).plays[at].source);
    told.textContent = "only" in shown[0] ? shown[0].plays[at].words : caption;
  };
  const toggle = (shown, at) => ({ currentTarget: button }) => (button.ariaPressed === "true" ? draw(atFirst) : draw(shown, button, at));
  const rows = lines.map((line) => {
    const plays = line.plays.map(({ play, words }, at) => {
      const properties = { type: "button", title: words, onclick: toggle([{ ...line, only: at }], at) };
      return line.plays.length > 1 ? make("button", properties, make("small", {}, `${at + 1} `), play) : make("button", properties, words);
    });
    return make("div", { className: `line ${line.kind}` }, make("button", { type: "button", onclick: toggle([line]) }, line.title), make("div", {}, ...plays));
  });
  byId("hint").replaceChildren(...rows, told);
  draw(atFirst);
}
