// The course of a match on the page: asking the server, showing its answer, and pacing the agents.

import { request } from "./api.js";
import { Board } from "./board.js";
import { byId, choiceButton, fillSelect, make, showTrouble } from "./dom.js";
import { showAbout, showCommentary, showHint, showTeams } from "./panels.js";
import { chosenGame, prepareSetup } from "./setup.js";

const NOTABLE_PAUSE = 2.5; // times the usual one
const LONGEST_GLIDE = 300;

let menu = null;
let view = null; // the server's last answer
let paused = false;
let timer = null;
let errands = 0; // how many have been begun; only the latest one's answer is shown
let busy = false;

const board = new Board({ play, look: (spot) => showAbout(view, spot) });
const matchPath = () => `matches/${view.id}`;
const pace = () => Number(byId("pace").value);

// Asking

async function errand(ask, then = show) {
  clearTimeout(timer);
  const number = ++errands;
  document.body.ariaBusy = busy = true;
  let outcome;
  try {
    const answer = await ask().catch((error) => {
      if (error.status !== 409) throw error;
      then = show; // another tab has moved the match on
      return request("GET", matchPath());
    });
    outcome = () => then(answer);
    showTrouble("");
  } catch (error) {
    outcome = () => fail(error);
  }
  if (number !== errands) return;
  document.body.ariaBusy = busy = false;
  outcome();
}

function fail(error) {
  showTrouble(error.message);
  if (error.status === 404) {
    view = null;
    history.replaceState(null, "", location.pathname);
  }
  if (!view) showSetup();
  else if (view.awaits !== "person") setPaused(true);
}

function play(choice) {
  if (busy) return;
  paused = false;
  const ask = () => request("POST", `${matchPath()}/play`, { move: view.move, action: choice.action });
  errand(ask, (answer) => show(answer, choice.target));
}

function stepOn() {
  if (view.move < view.moves) errand(() => request("GET", `${matchPath()}/moves/${view.move + 1}`));
  else if (view.awaits === "agent") errand(() => request("POST", `${matchPath()}/advance`, { move: view.move }));
}

function goTo(move) {
  paused = move < view.moves || !view.people.includes(true);
  errand(() => request("GET", move < view.moves ? `${matchPath()}/moves/${Math.max(move, 0)}` : matchPath()));
}

function askHint() {
  if (busy || byId("ask-hint").hidden) return;
  const agent = byId("adviser").value;
  const ask = () => request("GET", `${matchPath()}/moves/${view.move}/hint?${new URLSearchParams({ agent })}`);
  errand(ask, (hint) => {
    const choice = (action) => view.choices.find((each) => each.action === action);
    const playable = view.awaits === "person";
    showHint(agent, hint, playable ? (action) => play(choice(action)) : null);
    if (playable && hint.choices.length) board.hint(choice(hint.choices[0].action));
    setPaused(!playable);
  });
}

function save() {
  const download = () => make("a", { href: `api/${matchPath()}/record`, download: "" }).click();
  if (!view.on) return download();
  if (!confirm("A record tells the coming cards and dice, so saving ends the match. End it now?")) return;
  const stop = async () => {
    const { moves } = await request("GET", matchPath());
    return request("POST", `${matchPath()}/stop`, { move: moves });
  };
  errand(stop, (answer) => {
    show(answer);
    download();
  });
}

// A new match or a record takes the place of the match that is open, but only once the server has accepted it.
function begin(ask, startsPaused) {
  if (busy) return;
  errand(ask, (answer) => {
    if (view) request("DELETE", matchPath()).catch(() => {});
    paused = startsPaused;
    enter(answer);
    if (answer.on && answer.people.includes(true) && !localStorage[`told ${answer.game}`]) showHelp();
  });
}

// Showing

function showScreen(name) {
  byId("setup").hidden = name !== "setup";
  byId("match").hidden = byId("show-setup").hidden = name !== "match";
}

function showSetup() {
  clearTimeout(timer);
  showScreen("setup");
  byId("resume").hidden = byId("replaces").hidden = !view;
  byId("start").focus({ preventScroll: true });
}

function enter(answer) {
  const { agents, adviser } = menu.games[answer.game];
  fillSelect(byId("adviser"), agents);
  byId("adviser").value = adviser;
  byId("match").dataset.game = answer.game;
  history.replaceState(null, "", `#${answer.id}`);
  const fromSetup = !byId("setup").hidden;
  showScreen("match");
  show(answer);
  if (fromSetup) board.focus();
  scrollTo(0, 0);
}

function show(answer, follow = null) {
  const glide = answer.id === view?.id ? Math.min(pace() / 2, LONGEST_GLIDE) : 0;
  const focusInTurn = byId("turn").contains(document.activeElement);
  view = answer;
  Object.assign(byId("match").dataset, { move: view.move, awaits: view.awaits ?? "" });
  byId("heading").textContent = view.heading;
  byId("prompt").textContent = view.prompt;
  if (byId("hint").hasChildNodes()) byId("board").scrollIntoView({ block: "nearest" }); // a phone had scrolled to it
  byId("hint").replaceChildren();
  byId("ask-hint").hidden = view.to_move === null || view.awaits === "agent";
  byId("save").textContent = view.on ? "End and save" : "Save the record";
  Object.assign(byId("scrub"), { max: view.moves, value: view.move });
  board.show(view, follow ?? view.suggested, glide);
  showActions();
  showTeams(view);
  showCommentary(view);
  setPaused(paused);
  if (focusInTurn) board.focus();
}

function showActions() {
  const offered = view.choices.filter((choice) => choice.button);
  const buttons = offered.map((choice) => choiceButton(choice, play));
  buttons.forEach((button, at) => button.classList.toggle("main", offered[at].leading));
  const add = (properties, label) => buttons.push(make("button", { type: "button", ...properties }, label));
  if (view.on && view.move < view.moves) add({ className: "main", onclick: () => goTo(view.moves) }, "Back to the match");
  if (!view.on && view.move === view.moves) {
    add({ className: "main", onclick: showSetup }, "New match");
    add({ onclick: () => goTo(0) }, "Step through");
  }
  byId("actions").replaceChildren(...buttons);
}

function setPaused(wanted) {
  paused = wanted;
  clearTimeout(timer);
  const more = view.move < view.moves || view.awaits === "agent";
  byId("pause").textContent = paused ? "Play" : "Pause";
  byId("pause").ariaDisabled = byId("forward").ariaDisabled = !more;
  byId("first").ariaDisabled = byId("back").ariaDisabled = view.move === 0;
  byId("last").ariaDisabled = view.move === view.moves;
  if (view.awaits === "agent") byId("prompt").textContent = paused ? "Paused: press Play to go on." : "";
  const notable = view.lines.some((line) => line.move === view.move && line.notable);
  const watched = !byId("match").hidden && !byId("help").open;
  if (more && watched && !paused && !busy) timer = setTimeout(stepOn, pace() * (notable ? NOTABLE_PAUSE : 1));
}

function showHelp() {
  const game = byId("match").hidden ? chosenGame() : view.game;
  for (const article of byId("help").querySelectorAll("article")) article.hidden = article.dataset.game !== game;
  localStorage[`told ${game}`] = true;
  clearTimeout(timer);
  byId("help").showModal();
  byId("help").scrollTo(0, 0);
}

// Wiring

function stepForward() {
  if (busy) return;
  if (view.move + 1 === view.moves) return goTo(view.moves);
  if (view.move < view.moves || view.awaits === "agent") paused = true;
  stepOn();
}

const stepBack = () => view.move > 0 && goTo(view.move - 1);

const CLICKS = {
  "show-help": showHelp,
  "show-setup": showSetup,
  "ask-hint": askHint,
  resume: () => enter(view),
  first: () => goTo(0),
  back: stepBack,
  pause: () => byId("pause").ariaDisabled === "true" || setPaused(!paused),
  forward: stepForward,
  last: () => goTo(view.moves),
  save,
};
const KEYS = {
  escape: () => board.letGo(),
  e: () => view.choices.filter((choice) => !choice.source && !choice.target).forEach(play),
  h: askHint,
  ",": stepBack,
  ".": stepForward,
};

for (const [id, handle] of Object.entries(CLICKS)) byId(id).addEventListener("click", handle);
byId("help").onclose = () => view && setPaused(paused);
byId("trouble").lastChild.onclick = () => showTrouble("");
byId("scrub").oninput = ({ target }) => goTo(target.valueAsNumber);
byId("pace").value = localStorage.pace ?? byId("pace").value;
byId("pace").onchange = ({ target }) => (localStorage.pace = target.value);
addEventListener("hashchange", () => location.reload());
addEventListener("keydown", (event) => {
  const elsewhere = byId("match").hidden || byId("help").open || event.target.matches("select");
  const held = event.repeat && !",.".includes(event.key);
  if (!elsewhere && !held && !event.ctrlKey && !event.metaKey && !event.altKey) KEYS[event.key.toLowerCase()]?.();
});

errand(
  () => request("GET", "menu"),
  (answer) => {
    menu = answer;
    prepareSetup(menu, {
      start: (wanted) => begin(() => request("POST", "matches", wanted), false),
      open: (read) => begin(async () => request("POST", "records", await read()), true),
    });
    if (!location.hash) return showSetup();
    errand(() => request("GET", `matches/${encodeURIComponent(location.hash.slice(1))}`), enter);
  },
);
