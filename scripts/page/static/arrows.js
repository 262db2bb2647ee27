// Plays that are drawn over the picture, each as an arrow from its source to its target.

import { byId, shape } from "./dom.js";

const HEAD = 13;

export function drawPlays({ size, spots }, plays) {
  const centre = (id) => spots.find((spot) => spot.id === id)?.centre;
  const drawn = plays.flatMap(({ source, target }, number) => {
    const [from, to] = [centre(source), centre(target)];
    if (!to) return [];
    if (!from || source === target) return [shape("circle", { cx: to[0], cy: to[1], r: 22 })];
    const [across, down] = [to[0] - from[0], to[1] - from[1]];
    const tip = Math.hypot(across, down) - 6;
    const path = shape("path", { d: `M8 -2.5H${tip - HEAD}V${-HEAD / 2}L${tip} 0L${tip - HEAD} ${HEAD / 2}V2.5H8z` });
    const arrow = shape("g", { transform: `translate(${from}) rotate(${(Math.atan2(down, across) * 180) / Math.PI})` }, path);
    const order = shape("text", { x: from[0] + 0.4 * across, y: from[1] + 0.4 * down + 5 }, `${number + 1}`);
    return plays.length > 1 ? [arrow, order] : [arrow];
  });
  byId("arrows").setAttribute("viewBox", `0 0 ${size[0]} ${size[1]}`);
  byId("arrows").replaceChildren(...drawn);
}
