// The keys that work anywhere in a match, and how a doubled click or key press is told from two that were meant.

const DOUBLE = 500; // milliseconds

let input = { kind: null }; // the click or key press that is being handled
let acted = { kind: null }; // the latest that made a play

// Ask this just before a play. The second half of a double click, or a key's bounce, would play the next turn unseen.
export function isRepeat() {
  const follows = input.previous === acted;
  const repeat = follows && (input.kind === "click" ? input.again : input.kind === acted.kind && input.time - acted.time < DOUBLE);
  if (repeat) input.time = acted.time; // so that the wait ends, however often the key is pressed
  acted = input;
  return repeat || input.held;
}

// Whether this click is the second half of one that made a play.
export const isSecondHalf = () => input.kind === "click" && input.again && input.previous === acted;

function note(kind, event, more) {
  delete input.previous;
  input = { kind, time: event.timeStamp, previous: input, ...more };
}

// A click that a key makes has no `detail`, and counts as that key.
addEventListener("click", (event) => event.detail && note("click", event, { again: event.detail > 1 }), true);
addEventListener("keydown", (event) => note(event.key.toLowerCase(), event, { held: event.repeat }), true);

// They come before a list's own use of letters, which would change its choice.
export function listenForKeys(wanted, handlers) {
  addEventListener("keydown", (event) => {
    const handle = handlers[event.key.toLowerCase()];
    if (!handle || !wanted() || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat || ",.".includes(event.key)) handle();
  });
}
