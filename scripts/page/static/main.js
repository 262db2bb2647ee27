// The course of a match on the page: asking the server, showing its answer, and pacing the agents.

import { request, requestFile } from "./api.js";
import { Board } from "./board.js";
import { byId, choiceButton, fillSelect, make, showTrouble } from "./dom.js";
import { isRepeat, listenForKeys } from "./keys.js";
import { showAbout, showBetter, showCommentary, showHint, showTeams } from "./panels.js";
import { markMove, showProgress, showReview } from "./review.js";
import { chosenGame, prepareSetup, showMenu } from "./setup.js";

const NOTABLE_PAUSE = 2.5; // times the usual one
const LONGEST_GLIDE = 300;
const PATIENCE = 3000; // milliseconds, after which a wait is explained

let menu = null;
let view = null; // the server's last answer
let paused = false;
let timer = null;
let errands = 0; // how many have been begun; only the latest one's answer is shown
let busy = false;
let reviewed = null; // the id of the match whose review is shown or under way

const board = new Board({ play, look: (spot) => showAbout(view, spot) });
const matchPath = (id = view.id) => `matches/${encodeURIComponent(id)}`;
const asSeen = ({ moves, taken_back } = view) => ({ move: moves, taken_back });
const pace = () => Number(byId("pace").value);
const inMatch = () => !byId("match").hidden;

// Asking

async function errand(ask, then = show) {
  clearTimeout(timer);
  const number = ++errands;
  document.body.ariaBusy = busy = true;
  const slow = setTimeout(() => (byId("waiting").hidden = number !== errands), PATIENCE);
  let outcome;
  try {
    let message = "";
    const answer = await ask().catch((error) => {
      if (error.status !== 409) throw error;
      then = show;
      if (view.awaits === "person") message = "this match has moved on in another tab, so nothing was done. Here it is as it stands.";
      return request("GET", matchPath());
    });
    outcome = () => then(answer);
    showTrouble(message);
  } catch (error) {
    outcome = () => fail(error);
  }
  clearTimeout(slow);
  if (number !== errands) return;
  byId("waiting").hidden = true;
  document.body.ariaBusy = busy = false;
  outcome();
}

function fail(error) {
  showTrouble(error.message);
  if (error.status === 404 || !inMatch()) showSetup();
  else if (view.awaits !== "person") setPaused(true);
}

function play(choice) {
  if (busy || isRepeat()) return;
  paused = false;
  const ask = () => request("POST", `${matchPath()}/play`, { ...asSeen(), action: choice.action });
  errand(ask, (answer) => show(answer, choice.target));
}

function takeBack() {
  if (!busy && view.may_take_back && !isRepeat()) errand(() => request("POST", `${matchPath()}/take-back`, asSeen()));
}

function stepOn() {
  if (view.move < view.moves) errand(() => request("GET", `${matchPath()}/moves/${view.move + 1}`));
  else if (view.awaits === "agent") errand(() => request("POST", `${matchPath()}/advance`, asSeen()));
}

function goTo(move) {
  paused = move < view.moves || !view.people.includes(true);
  errand(() => request("GET", move < view.moves ? `${matchPath()}/moves/${Math.max(move, 0)}` : matchPath()));
}

function markPlays(plays) {
  board.mark(plays, view.awaits === "person");
  for (const button of byId("actions").children) button.classList.toggle("hinted", button.dataset.action === `${plays[0]?.action}`);
}

function askHint() {
  if (busy || byId("ask-hint").hidden) return;
  const agent = byId("adviser").value;
  const ask = () => request("GET", `${matchPath()}/moves/${view.move}/hint?${new URLSearchParams({ agent })}`);
  errand(ask, (hint) => {
    const playable = view.awaits === "person";
    showHint(agent, hint, playable ? play : null);
    markPlays(hint.choices.slice(0, 1));
    setPaused(!playable);
  });
}

async function review() {
  const id = view.id;
  if (reviewed === id) return byId("review").scrollIntoView({ block: "nearest" });
  reviewed = id;
  remember();
  try {
    let answer = {};
    while (!answer.chances && reviewed === id) {
      showProgress(answer);
      answer = await request("POST", `${matchPath(id)}/review`);
    }
    if (reviewed !== id) return;
    showReview(view, answer, { goTo, explain });
    byId("review").scrollIntoView({ block: "nearest" });
  } catch (error) {
    [reviewed, byId("review").hidden] = [null, true];
    showTrouble(error.message);
  }
}

function explain(mistake) {
  const at = `${matchPath()}/moves/${mistake.move}`;
  paused = true;
  errand(
    () => Promise.all([request("GET", at), request("GET", `${at}/better`)]),
    ([answer, line]) => {
      show(answer);
      showBetter(mistake, line);
      markPlays(line);
      byId("board").scrollIntoView({ block: "nearest" });
    },
  );
}

function save() {
  if (view.on && !confirm("A record tells the coming cards and dice, so saving ends the match. End it now?")) return;
  const ask = async () => {
    let latest = await request("GET", matchPath());
    if (latest.on) latest = await request("POST", `${matchPath()}/stop`, asSeen(latest));
    return [view.on ? latest : view, await requestFile(`${matchPath()}/record`)];
  };
  errand(ask, ([answer, file]) => {
    show(answer);
    make("a", { href: URL.createObjectURL(file), download: `${view.game}.jsonl` }).click();
  });
}

function begin(ask, startsPaused) {
  if (!busy) errand(ask, (answer) => enter(answer, { paused: startsPaused }));
}

// A tab comes back to the move, the adviser and the pause that it had.

const recalled = (id) => JSON.parse(sessionStorage[id] ?? "{}");

function remember() {
  const move = view.move < view.moves ? view.move : null;
  sessionStorage[view.id] = JSON.stringify({ move, paused, adviser: byId("adviser").value, reviewed: reviewed === view.id });
}

function reopen(id, kept = recalled(id)) {
  const ask = async () => {
    const latest = await request("GET", matchPath(id));
    return (kept.move ?? latest.moves) < latest.moves ? request("GET", `${matchPath(id)}/moves/${kept.move}`) : latest;
  };
  errand(ask, (answer) => enter(answer, kept));
}

// Showing

function showScreen(name) {
  byId("setup").hidden = name !== "setup";
  byId("match").hidden = byId("show-setup").hidden = name !== "match";
}

// Its choices are asked for each time, since the server may have been started anew.
async function refreshMenu() {
  try {
    showMenu((menu = await request("GET", "menu")));
  } catch (error) {
    showTrouble(error.message);
  }
}

async function showSetup() {
  clearTimeout(timer);
  history.replaceState(null, "", location.pathname);
  await refreshMenu();
  if (!menu || location.hash) return;
  const arriving = byId("setup").hidden;
  showScreen("setup");
  showHelpButton();
  if (arriving) byId("setup").querySelector("button").focus({ preventScroll: true });
}

function enter(answer, kept) {
  const { agents, adviser } = menu.games[answer.game];
  fillSelect(byId("adviser"), agents);
  byId("adviser").value = agents.includes(kept.adviser) ? kept.adviser : adviser;
  byId("match").dataset.game = answer.game;
  history.replaceState(null, "", `#${answer.id}`);
  const fromSetup = !byId("setup").hidden;
  [paused, reviewed, byId("review").hidden] = [Boolean(kept.paused), null, true];
  showScreen("match");
  show(answer);
  showHelpButton();
  if (fromSetup) board.focus();
  scrollTo(0, 0);
  if (kept.reviewed) review();
}

function show(answer, follow = null) {
  const glide = answer.id === view?.id ? Math.min(pace() / 2, LONGEST_GLIDE) : 0;
  const focusInTurn = byId("turn").contains(document.activeElement);
  view = answer;
  Object.assign(byId("match").dataset, { move: view.move, awaits: view.awaits ?? "" });
  byId("heading").textContent = view.heading;
  byId("prompt").textContent = view.prompt;
  byId("hint").replaceChildren();
  byId("turn").scrollTo(0, 0);
  byId("ask-hint").hidden = view.to_move === null || view.awaits === "agent";
  byId("save").textContent = view.on ? "End and save" : "Save the record";
  Object.assign(byId("scrub"), { max: view.moves, value: view.move });
  board.show(view, follow ?? view.suggested, glide);
  showActions();
  showTeams(view);
  showCommentary(view, goTo);
  markMove(view);
  setPaused(paused);
  if (focusInTurn) board.focus();
}

function showActions() {
  const offered = view.choices.filter((choice) => choice.button);
  const buttons = offered.map((choice) => choiceButton(choice, play));
  buttons.forEach((button, at) => button.classList.toggle("main", offered[at].leading));
  const add = (label, act, properties) => {
    buttons.push(make("button", { type: "button", onclick: () => isRepeat() || act(), ...properties }, label));
  };
  if (view.may_take_back) add("Take back", takeBack, { id: "take-back", onclick: takeBack });
  if (view.on && view.move < view.moves) add("Back to the match", () => goTo(view.moves), { className: "main" });
  if (!view.on) add("Review", review, { id: "ask-review", className: "main" });
  if (!view.on && view.move === view.moves) {
    add("New match", showSetup);
    add("Step through", () => goTo(0));
  }
  byId("actions").replaceChildren(...buttons);
}

function setPaused(wanted) {
  paused = wanted;
  remember();
  clearTimeout(timer);
  const more = view.move < view.moves || view.awaits === "agent";
  byId("pause").textContent = paused ? "Play" : "Pause";
  byId("pause").ariaDisabled = byId("forward").ariaDisabled = !more;
  byId("first").ariaDisabled = byId("back").ariaDisabled = view.move === 0;
  byId("last").ariaDisabled = view.move === view.moves;
  if (view.awaits === "agent") byId("prompt").textContent = paused ? "Paused: press Play to go on." : "";
  const notable = view.lines.some((line) => line.move === view.move && line.notable);
  const watched = inMatch() && location.hash && !byId("help").open;
  if (more && watched && !paused && !busy) timer = setTimeout(stepOn, pace() * (notable ? NOTABLE_PAUSE : 1));
}

const helpTopic = () => (inMatch() ? view.game : chosenGame());
const showHelpButton = () => byId("show-help").classList.toggle("main", inMatch() && !localStorage[`told ${helpTopic()}`]);

function showHelp() {
  for (const article of byId("help").querySelectorAll("article")) article.hidden = article.dataset.game !== helpTopic();
  localStorage[`told ${helpTopic()}`] = true;
  showHelpButton();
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

// On coming back to this tab, after another may have changed things.
async function catchUp() {
  if (!inMatch()) return menu && refreshMenu();
  const [seen, number] = [view, errands];
  const latest = await request("GET", matchPath()).catch(() => seen);
  const changed = ["moves", "taken_back", "on"].some((key) => latest[key] !== seen[key]);
  if (changed && !busy && number === errands && seen.move === seen.moves) show(latest);
}

const CLICKS = {
  "show-help": showHelp,
  "show-setup": showSetup,
  "ask-hint": askHint,
  first: () => goTo(0),
  back: stepBack,
  pause: () => byId("pause").ariaDisabled === "true" || setPaused(!paused),
  forward: stepForward,
  last: () => goTo(view.moves),
  save,
};
for (const [id, handle] of Object.entries(CLICKS)) byId(id).addEventListener("click", handle);
listenForKeys(() => inMatch() && !byId("help").open, {
  escape: () => board.letGo(),
  e: () => view.choices.filter((choice) => !choice.source && !choice.target).forEach(play),
  h: askHint,
  u: takeBack,
  ",": stepBack,
  ".": stepForward,
});
byId("help").onclose = () => inMatch() && setPaused(paused);
byId("trouble").lastChild.onclick = () => showTrouble("");
byId("scrub").oninput = ({ target }) => goTo(target.valueAsNumber);
byId("adviser").onchange = remember;
byId("pace").value = localStorage.pace ?? byId("pace").value;
byId("pace").onchange = ({ target }) => (localStorage.pace = target.value);
addEventListener("hashchange", () => location.reload());
addEventListener("focus", catchUp);

prepareSetup({
  start: (wanted) => begin(() => request("POST", "matches", wanted), false),
  open: (read) => begin(async () => request("POST", "records", await read()), true),
  resume: (id) => busy || reopen(id, {}),
  remove: (id) => errand(() => request("DELETE", matchPath(id)), refreshMenu),
});
if (location.hash) refreshMenu().then(() => menu && reopen(location.hash.slice(1)));
else showSetup();
