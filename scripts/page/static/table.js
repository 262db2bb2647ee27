// Setting up a position. A *table* is where the position began and the edits since then, which the server applies.

import { errand, request } from "./api.js";
import { closeMenu, decorate, focusBoard, popUp, setCursor, showBoard, spotOf } from "./board.js";
import { byId, capital, fillSelect, make, onPress, setEnabled } from "./dom.js";
import { allowAnother, isSecondHalf, listenForKeys } from "./keys.js";
import { drawLines, showLines } from "./lines.js";
import { showBar } from "./panels.js";
import { points } from "./review.js";
import { addScreen, menu, navigate, setTitle, showScreen } from "./screens.js";

const DRAG = 6; // pixels that the pointer must move before a press becomes a drag
const SHORT_LABEL = 4; // Edits whose labels are no longer, such as ranks, stand in rows.

let table = null; // with every edit that has been made
let accepted = null; // the last table that the server took
let view = null; // the server's answer for that one, or null until the screen is open
let held = null; // the grip that has been picked up, with its `spot`
let drag = null;

function send(changes, advice = false) {
  const sent = (table = { ...table, ...changes });
  const showAnswer = (answer) => {
    accepted = sent;
    if (!view) enter(answer);
    show(answer);
    remember();
  };
  const goBack = () => (view ? ((table = accepted), show(view)) : navigate("", { replace: true }));
  errand(() => request("POST", `tables?advice=${advice}`, sent), showAnswer, goBack);
}

const edit = (key, value) => send({ edits: [...table.edits, { key, value }] });
const remember = () => history.replaceState({ table: accepted, agent: byId("opponent").value }, "");

function open(state) {
  if (!state?.table) return navigate("", { replace: true });
  table = { edits: [], turned: false, ...state.table };
  send({});
}

function enter({ game }) {
  const { agents, opponent } = menu.games[game];
  fillSelect(byId("opponent"), agents);
  byId("opponent").prepend(new Option("A person", ""));
  byId("opponent").value = ["", ...agents].includes(history.state.agent) ? history.state.agent : opponent;
  byId("match").dataset.awaits = "";
  byId("resume").hidden = true;
  byId("about").replaceChildren();
  showScreen("table", game);
  showBar("table");
  setTitle("Set up a position", capital(game));
}

function show(answer) {
  view = answer;
  showBoard(view, { pick, glide: 0 });
  drawLines(view, []);
  hold(null);
  showEntries();
  byId("heading").textContent = view.turns ? `The best turns for ${view.names[view.to_move]}` : "Set up a position";
  byId("prompt").replaceChildren(view.fault ? make("strong", { role: "alert" }, view.fault) : view.turns ? "" : view.instructions);
  byId("hint").replaceChildren();
  byId("told").scrollTo(0, 0);
  setEnabled("undo", table.edits.length > 0);
  for (const id of ["advise", "play-on"]) setEnabled(id, view.playable);
  if (!view.turns) return;
  const lines = view.turns.map(({ value, plays }) => ({ kind: "better", title: `${points(value, 1)}%`, plays }));
  showLines(view, lines, lines.slice(0, 1), "Each figure is the expected score: a win is 100%, and a draw 50%.");
  scrollTo(0, 0);
}

// The form

function field({ key, label, limits, options }) {
  const input = options.length ? make("select") : make("input", limits ? { type: "number", required: true } : { type: "checkbox" });
  input.name = key;
  input.onchange = () => {
    if (!input.reportValidity()) return;
    edit(key, options.length ? options[input.selectedIndex][0] : limits ? input.valueAsNumber : input.checked);
  };
  input.append(...options.map(([, text]) => new Option(text)));
  return make("label", {}, label, input);
}

let shownFields = "";

// The fields are made anew only when they have changed, so that one can be typed in while an answer comes.
function showEntries() {
  const fields = JSON.stringify(view.entries.map(({ key, label, options }) => [key, label, options]));
  if (fields !== shownFields) byId("entries").replaceChildren(...view.entries.map(field));
  shownFields = fields;
  for (const { key, value, limits, options } of view.entries) {
    const input = byId("entries").elements[key];
    if (options.length) input.selectedIndex = options.findIndex(([option]) => option === value);
    else if (!limits) input.checked = value;
    else Object.assign(input, { min: limits[0], max: limits[1] }, input.dataset.typing ? {} : { value });
  }
}

// The board

function hold(grip) {
  held = grip;
  closeMenu();
  decorate(({ id, grips, edits }) => ({ flags: { grip: grips.length > 0, editable: edits.length > 0, selected: id === held?.spot } }));
}

// A lone grip is picked up at once. A menu offers the rest.
function pick(id) {
  const { grips, edits } = spotOf(id);
  setCursor(id);
  allowAnother();
  if (held && held.spot !== id) return edit(held.key, id);
  if (!held && grips.length === 1) return hold({ ...grips[0], spot: id });
  hold(null);
  const item = (label, act) => make("button", { type: "button", onclick: () => isSecondHalf() || (act(), focusBoard()) }, label);
  const items = [
    ...(grips.length > 1 ? grips : []).map((grip) => item(grip.label, () => hold({ ...grip, spot: id }))),
    ...edits.map(({ label, key, value }) => item(label, () => (closeMenu(), edit(key, value)))),
  ];
  if (!items.length) return;
  const inRows = edits.every(({ label }) => label.length <= SHORT_LABEL) && !grips.length;
  popUp(id, make("p", {}, spotOf(id).label), ...(inRows ? [make("div", { className: "rows" }, ...items)] : items));
  items[0].focus({ preventScroll: true });
}

// Of the things on the pressed spot, the one that is drawn nearest to the pointer is dragged.
function press({ target, clientX: x, clientY: y, pointerId, button }) {
  const grips = (view && button === 0 && spotOf(target.dataset.spot)?.grips) || [];
  const found = grips.map(({ key }) => {
    const part = byId("picture").querySelector(`[data-moves="${key}"]`);
    const { left, right, top, bottom } = part.getBoundingClientRect();
    return { key, part, far: Math.hypot((left + right) / 2 - x, (top + bottom) / 2 - y) };
  });
  drag = found.length ? { ...found.sort((one, other) => one.far - other.far)[0], x, y, from: target.dataset.spot, pointerId } : null;
}

function move({ clientX, clientY, pointerId }) {
  if (!drag || (!drag.begun && Math.hypot(clientX - drag.x, clientY - drag.y) < DRAG)) return;
  drag.begun = true;
  byId("spots").setPointerCapture(pointerId); // The click that follows then goes to no spot.
  const scale = view.size[0] / byId("sheet").offsetWidth;
  drag.part.style.translate = `${(clientX - drag.x) * scale}px ${(clientY - drag.y) * scale}px`;
}

function release({ type, clientX, clientY }) {
  const dropped = drag;
  drag = null;
  if (!dropped?.begun) return;
  const target = type === "pointerup" && document.elementFromPoint(clientX, clientY)?.dataset.spot;
  if (target && target !== dropped.from) edit(dropped.key, target);
  else dropped.part.style.translate = "";
}

// The person takes the side to move.
function playOn() {
  const agent = byId("opponent").value;
  const seats = [0, 1].map((player) => (agent && player !== view.to_move ? { agent } : {}));
  errand(() => request("POST", "tables/play", { ...table, seats }), (begun) => navigate(`#${begun.id}`, { given: { view: begun } }));
}

onPress({
  undo: () => send({ edits: table.edits.slice(0, -1) }),
  "turn-round": () => send({ turned: !table.turned }),
  advise: () => byId("entries").reportValidity() && send({}, true),
  "play-on": () => isSecondHalf() || (byId("entries").reportValidity() && playOn()),
});
listenForKeys(() => view && !byId("help").open, { escape: () => (hold(null), focusBoard()) });
byId("spots").addEventListener("pointerdown", press);
addEventListener("pointermove", move);
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release);
byId("entries").oninput = ({ target }) => (target.dataset.typing = "yes");
byId("entries").addEventListener("change", ({ target }) => delete target.dataset.typing);
byId("entries").onsubmit = (event) => event.preventDefault();
byId("opponent").onchange = remember;
addScreen("table", { open, leave: () => (view = drag = null) });
