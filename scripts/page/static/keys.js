// The keys that work anywhere in a match, and how a click or a key press that was meant is told from one that was not.

const DOUBLE = 500; // milliseconds between two presses of a key that count as one
const GLANCE = 1000; // milliseconds that a person needs to notice a change which they did not expect

let input = {}; // the click or key press that is being handled
let pressed = null; // how things stood when the pointer went down
let showings = 0; // how many positions have been shown
let blindUntil = 0;

// Call this whenever another position is shown. It is `unexpected` if it came from another window.
export function notePosition(unexpected) {
  showings++;
  if (unexpected) blindUntil = performance.now() + GLANCE;
}

// Say that another click or key press may follow this one at once, as after one that has only selected a piece.
export const allowAnother = () => (input.allowsAnother = true);

// Tell whether this is the second half of a double click, or a key's bounce. The first half may have changed what
// lies under the pointer or has the focus.
export function isSecondHalf() {
  const { previous = {}, kind, time } = input;
  const doubled = kind === "click" ? input.again : kind === previous.kind && time - previous.time < DOUBLE;
  if (!doubled || previous.allowsAnother) return Boolean(input.held);
  input.time = previous.time; // The wait then ends, however often the key is pressed.
  return true;
}

// Ask this just before a play. It tells whether the person began the click or key press with this position in view.
export const isMeant = () => input.showings === showings && !input.blind && !isSecondHalf();

const moment = () => ({ showings, blind: performance.now() < blindUntil });

function note(kind, event, more) {
  delete input.previous;
  input = { kind, time: event.timeStamp, previous: input, ...more };
}

function noteClick(event) {
  // A click that a key makes has no `detail`, and counts as that key. A screen reader's follows no key at all.
  if (event.detail || !input.down) note("click", event, { again: event.detail > 1, ...((event.detail && pressed) || moment()) });
  pressed = null;
}

addEventListener("pointerdown", () => (pressed = moment()), true);
addEventListener("click", noteClick, true);
addEventListener("keydown", (event) => note(event.key?.toLowerCase(), event, { held: event.repeat, down: true, ...moment() }), true);
addEventListener("keyup", () => setTimeout((released) => (released.down = false), 0, input), true);

// In a list or a field, a letter is the list's or the field's own.
export function listenForKeys(wanted, handlers) {
  addEventListener("keydown", (event) => {
    const handle = handlers[event.key?.toLowerCase()];
    const typing = document.activeElement.matches("select, input:not([type=range])");
    if (!handle || typing || !wanted() || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat || ",.".includes(event.key)) handle();
  });
}
