// The course of a match on the page: asking the server, showing its answer, and pacing the agents.

import { busy, errand, request, requestFile } from "./api.js";
import { focusBoard } from "./board.js";
import { byId, details, fillSelect, make, onPress, setEnabled, showTrouble } from "./dom.js";
import { allowAnother, isMeant, isSecondHalf, listenForKeys, notePosition } from "./keys.js";
import { showLines } from "./lines.js";
import { showBar, showCommentary, showHint, showTeams } from "./panels.js";
import { letGo, markHint, offerPlays, openMenu } from "./picking.js";
import { markMove, points, showAllMistakes, showProgress, showReview } from "./review.js";
import { addScreen, menu, navigate, screen, setTitle, showScreen } from "./screens.js";

const NOTABLE_PAUSE = 2.5; // times the usual one
const LONGEST_GLIDE = 300; // milliseconds
const WINDOW = Math.random().toString(36).slice(2); // The server notes which window made the last change.

let view = null; // the server's last answer
let paused = false;
let timer = null;
let review = null; // the match's review, which has `mistakes` once it is finished
let mistake = null; // the one that is being explained
let isOpen = false;

const matchPath = (id = view.id) => `matches/${encodeURIComponent(id)}`;
const asSeen = ({ moves, taken_back } = view) => ({ move: moves, taken_back, window: WINDOW });
const pace = () => Number(byId("pace").value);
const choices = () => (view.interlude ? [] : view.choices);

// Asking

// If the match is no longer as this window has it, nothing is done, and the match is shown as it stands.
function ask(question, then = show) {
  clearTimeout(timer);
  let stale = false;
  const orCatchUp = (error) => {
    if (error.status !== 409) throw error;
    stale = true;
    return request("GET", matchPath());
  };
  errand(() => question().catch(orCatchUp), (answer) => (stale ? showUnexpected(answer) : then(answer)), fail);
}

function fail(error) {
  if (error.status === 404 || !isOpen) navigate("", { replace: true });
  else if (view.awaits !== "person") setPaused(true);
}

function showUnexpected(latest) {
  const wasToPlay = view.awaits === "person";
  const isOwn = latest.changed_by === WINDOW;
  show(latest);
  notePosition(wasToPlay || !isOwn);
  const cause = isOwn ? "the server did what you last asked, but its answer was lost" : "this match has moved on in another window";
  if (wasToPlay) showTrouble(`${cause}. Here it is as it stands, and nothing more was played.`);
}

// On coming back to this window, after another may have changed things.
async function catchUp() {
  if (!isOpen) return;
  const seen = view;
  const latest = await request("GET", matchPath()).catch(() => seen);
  const changed = ["moves", "taken_back", "on"].some((key) => latest[key] !== seen[key]);
  if (changed && isOpen && !busy && view === seen && seen.move === seen.moves) showUnexpected(latest);
}

function play(choice) {
  if (busy || !isMeant()) return;
  paused = false;
  ask(() => request("POST", `${matchPath()}/play`, { ...asSeen(), action: choice.action }), (answer) => show(answer, choice.target));
}

function pressButton(name) {
  const offered = choices().filter((choice) => choice.button === name);
  if (offered.length > 1 && isMeant()) openMenu(offered);
  else if (offered.length === 1) play(offered[0]);
}

function takeBack() {
  if (busy || !view.may_take_back || !isMeant()) return;
  allowAnother();
  ask(() => request("POST", `${matchPath()}/take-back`, asSeen()));
}

function stepOn() {
  if (view.move < view.moves) ask(() => request("GET", `${matchPath()}/moves/${view.move + 1}`));
  else if (view.awaits === "agent") ask(() => request("POST", `${matchPath()}/advance`, asSeen()));
  else endInterlude();
}

function goTo(move) {
  paused = move < view.moves || !view.people.includes(true);
  ask(() => request("GET", move < view.moves ? `${matchPath()}/moves/${Math.max(move, 0)}` : matchPath()));
}

function stepForward() {
  if (busy) return;
  if (view.move + 1 === view.moves) return goTo(view.moves);
  if (view.move < view.moves || view.awaits === "agent") paused = true;
  stepOn();
}

const stepBack = () => view.move > 0 && goTo(view.move - 1);
const mayHint = () => view.to_move !== null && view.awaits !== "agent";

// The keyboard is left where Enter makes the hinted play.
function askHint() {
  if (busy || !mayHint()) return;
  const agent = byId("adviser").value;
  ask(() => request("GET", `${matchPath()}/moves/${view.move}/hint?${new URLSearchParams({ agent })}`), (hint) => {
    if (view.interlude || mistake) show({ ...view, interlude: null });
    const [playable, [first]] = [view.awaits === "person", hint.choices];
    showHint(agent, hint, playable ? play : null);
    setPaused(!playable);
    if (!first) return;
    markHint(first);
    for (const name of ["shoot", "end"]) byId(name).classList.toggle("hinted", playable && first.button === name);
    if (playable) first.target ? focusBoard() : byId(first.button).focus();
  });
}

// `move` is that of the mistake to explain when the review is ready.
async function askReview(move = null) {
  if (review) return byId("review").scrollIntoView({ block: "nearest" });
  const wanted = (review = {});
  remember();
  try {
    while (!wanted.mistakes && review === wanted) {
      showProgress(wanted);
      Object.assign(wanted, await request("POST", `${matchPath()}/review`));
    }
  } catch (error) {
    if (review === wanted) [review, byId("review").hidden] = [null, true];
    showTrouble(error.message);
  }
  if (review !== wanted) return;
  showReview(view, review, { goTo, explain });
  const chosen = review.mistakes.find((each) => each.move === move);
  if (chosen) explain(chosen);
  else byId("review").scrollIntoView({ block: "nearest" });
}

function explain(chosen) {
  const at = `${matchPath()}/moves/${chosen.move}`;
  paused = true;
  ask(() => Promise.all([request("GET", at), request("GET", `${at}/mistake`)]), ([answer, { played, better }]) => {
    const heading = `${answer.names[chosen.player]} · ${chosen.clock}`;
    show({ ...answer, heading, news: "", prompt: `${chosen.missed}. That cost ${points(chosen.loss, 1)} of a win’s 100 points.`, interlude: null }, null, chosen);
    const lines = [{ kind: "played", title: "Played", plays: played }, { kind: "better", title: "Better", plays: better }];
    showLines(view, lines, lines, played.length + better.length > 2 ? "Pick a play to follow the turn step by step." : "");
    byId("side").scrollTo(0, 0);
    scrollTo(0, 0);
  });
}

// Return the same side's mistake that is so many places from the one that is being explained.
function mistakeBeside(places) {
  const own = review.mistakes.filter(({ player }) => player === mistake.player);
  return own[own.indexOf(mistake) + places];
}

function setUpFromHere() {
  const agent = view.agents.find(Boolean) ?? (view.on ? "" : null); // Two people go on as two people.
  navigate("#position", { state: { table: { match: view.id, move: view.move }, agent } });
}

function save() {
  if (view.on && !confirm("A record tells the coming cards and dice, so saving ends the match. End it now?")) return;
  const question = async () => {
    let latest = await request("GET", matchPath());
    if (latest.on) latest = await request("POST", `${matchPath()}/stop`, asSeen(latest));
    return [view.on ? latest : view, await requestFile(`${matchPath()}/record`)];
  };
  ask(question, ([answer, file]) => {
    show(answer);
    make("a", { href: URL.createObjectURL(file), download: `${view.game}.jsonl` }).click();
  });
}

// Coming and going. A tab comes back to the move, the adviser, the pause and the review that it had.

function remember() {
  const move = view.move < view.moves ? view.move : null;
  const kept = { move, paused, adviser: byId("adviser").value, reviewed: Boolean(review), mistake: mistake?.move };
  sessionStorage[view.id] = JSON.stringify(kept);
}

// `given` has the match's `view` if it has just been started, and says whether it is `paused`.
function open(_, given) {
  const id = location.hash.slice(1);
  const kept = given ?? JSON.parse(sessionStorage[id] ?? "{}");
  const question = async () => {
    const latest = kept.view ?? (await request("GET", matchPath(id)));
    return (kept.move ?? latest.moves) < latest.moves ? request("GET", `${matchPath(id)}/moves/${kept.move}`) : latest;
  };
  errand(question, (answer) => enter(answer, kept), fail);
}

function enter(answer, kept) {
  const { agents, adviser, takes_back } = menu.games[answer.game];
  const fromAnotherScreen = screen !== null;
  fillSelect(byId("adviser"), agents);
  byId("adviser").value = agents.includes(kept.adviser) ? kept.adviser : adviser;
  byId("take-back").hidden = !takes_back;
  [isOpen, view, paused, byId("review").hidden] = [true, null, Boolean(kept.paused), true];
  showScreen("match", answer.game);
  show(answer);
  if (fromAnotherScreen) focusBoard();
  if (kept.reviewed) askReview(kept.mistake);
}

function leave() {
  clearTimeout(timer);
  [isOpen, review, mistake] = [false, null, null];
}

// Showing

// An *interlude* is a picture that stands in for the position for a moment, such as that of a goal.
const endInterlude = () => view.interlude && show({ ...view, interlude: null });

function show(answer, follow = null, explained = null) {
  const glide = view ? Math.min(pace() / 2, LONGEST_GLIDE) : 0;
  const focusInTurn = byId("turn").contains(document.activeElement);
  [view, mistake] = [answer, explained];
  notePosition(false);
  const awaits = view.interlude && view.awaits === "person" ? "interlude" : (view.awaits ?? "");
  Object.assign(byId("match").dataset, { move: view.move, awaits });
  setTitle(view.heading, view.title);
  byId("heading").textContent = view.heading;
  byId("hint").replaceChildren();
  byId("told").scrollTo(0, 0);
  byId("resume").hidden = !view.on || view.move === view.moves;
  byId("save").textContent = view.on ? "End and save" : "Save the record";
  Object.assign(byId("scrub"), { max: view.moves, value: view.move });
  offerPlays({ ...view, picture: view.interlude ?? view.picture, choices: choices() }, play, { follow: follow ?? view.suggested, glide });
  showButtons();
  showTeams(view);
  showCommentary(view, goTo);
  markMove(view, mistake);
  setPaused(paused);
  const mayBePressedAgain = document.activeElement.matches("#take-back, [data-bar=mistake]:not([hidden]) > button");
  if (focusInTurn && !mayBePressedAgain) focusBoard();
}

// Each button keeps its place for the whole match, and is dimmed while it has nothing to do.
function showButtons() {
  showBar(mistake ? "mistake" : view.on ? "on" : "over");
  const idleLabels = { shoot: "Shoot", end: menu.games[view.game].end_label };
  for (const [name, idleLabel] of Object.entries(idleLabels)) {
    const offered = choices().filter((choice) => choice.button === name);
    const only = offered.length === 1 ? offered[0] : null;
    const label = offered.map((choice) => choice.label).join(" or ") || idleLabel;
    byId(name).replaceChildren(label, make("small", {}, only?.note));
    byId(name).className = `choice ${only?.leading ? "main" : ""} ${only?.risky ? "risky" : ""}`;
    byId(name).title = only ? details(only) : "";
    setEnabled(name, offered.length > 0);
  }
  setEnabled("take-back", view.may_take_back);
  for (const id of ["ask-hint", "hint-after"]) setEnabled(id, mayHint());
  setEnabled("set-up", view.to_move !== null);
  setEnabled("earlier", mistake && mistakeBeside(-1));
  setEnabled("later", mistake && mistakeBeside(1));
}

function setPaused(wanted) {
  paused = wanted;
  remember();
  clearTimeout(timer);
  const more = view.move < view.moves || view.awaits === "agent";
  byId("pause").textContent = paused ? "Play" : "Pause";
  for (const id of ["pause", "forward"]) setEnabled(id, more);
  for (const id of ["first", "back"]) setEnabled(id, view.move > 0);
  setEnabled("last", view.move < view.moves);
  const prompt = view.awaits === "agent" && paused ? "Paused: press Play to go on." : view.interlude ? "" : view.prompt;
  byId("prompt").textContent = `${view.news} ${prompt}`.trim();
  const notable = view.lines.some((line) => line.move === view.move && line.notable);
  const due = more ? !paused : view.interlude && view.awaits === "person";
  if (due && isOpen && !busy && !byId("help").open) timer = setTimeout(stepOn, pace() * (notable ? NOTABLE_PAUSE : 1));
}

// Wiring

const once = (act) => () => isSecondHalf() || act();

onPress({
  "take-back": takeBack,
  "ask-hint": askHint,
  "hint-after": askHint,
  shoot: () => pressButton("shoot"),
  end: () => pressButton("end"),
  "new-game": once(() => navigate("")),
  "step-through": once(() => goTo(0)),
  "ask-review": once(askReview),
  earlier: () => explain(mistakeBeside(-1)),
  later: () => explain(mistakeBeside(1)),
  "try-again": once(setUpFromHere),
  "all-mistakes": showAllMistakes,
  resume: () => goTo(view.moves),
  first: () => goTo(0),
  back: stepBack,
  pause: () => setPaused(!paused),
  forward: stepForward,
  last: () => goTo(view.moves),
  "set-up": setUpFromHere,
  save,
});
listenForKeys(() => isOpen && !byId("help").open, {
  escape: letGo,
  e: () => pressButton("end"),
  h: askHint,
  u: takeBack,
  ",": stepBack,
  ".": stepForward,
});
byId("help").addEventListener("close", () => isOpen && setPaused(paused));
byId("show-help").addEventListener("click", () => clearTimeout(timer));
byId("scrub").oninput = ({ target }) => goTo(target.valueAsNumber);
byId("adviser").onchange = remember;
byId("pace").value = localStorage.pace ?? byId("pace").value;
byId("pace").onchange = ({ target }) => (localStorage.pace = target.value);
addEventListener("focus", catchUp);
addScreen("match", { open, leave });
