// Picking each side's lineup before a match. The request for that match, `wanted`, stays in the browser's history.

import { errand, request } from "./api.js";
import { parsePicture } from "./board.js";
import { byId, capital, fillSelect, make, onPress, setEnabled, showTrouble, sideMark } from "./dom.js";
import { isSecondHalf } from "./keys.js";
import { teamTable } from "./panels.js";
import { addScreen, navigate, setTitle, showScreen } from "./screens.js";

const POLL = 500; // milliseconds between two questions about a search

let wanted = null;
let player = 0; // whose lineup is shown
let view = null; // the server's last answer
let search = null; // It stands for the suggestion that is being worked out, if any.

const starters = (side) => view.teams[side].rows.filter(({ shirt }) => shirt).map(({ name }) => name);
const question = () => ({ game: wanted.game, rules: wanted.rules, player });

function open(state) {
  if (!state?.wanted) return navigate("", { replace: true });
  wanted = state.wanted;
  player = state.player ?? Math.max(wanted.seats.findIndex(({ agent }) => !agent), 0);
  refresh("");
}

function refresh(note, focused = null) {
  stopSearch();
  const showAnswer = (answer) => {
    if (!view) showScreen("eleven", wanted.game);
    view = answer;
    history.replaceState({ wanted, player }, "");
    setTitle("Pick the eleven", capital(wanted.game));
    show(note);
    byId("squad").querySelectorAll("select")[focused]?.focus({ preventScroll: true });
  };
  errand(() => request("POST", "lineups", question()), showAnswer, () => view || navigate("", { replace: true }));
}

function setLineup(names, ...more) {
  const lineups = [0, 1].map((side) => (side === player ? names : starters(side)));
  wanted = { ...wanted, rules: { ...wanted.rules, [view.rule]: lineups } };
  refresh(...more);
}

// Someone who has another place already changes places with the one who had this.
function pickFor(slot, name) {
  const names = starters(player);
  setLineup(names.map((each, at) => (at === slot ? name : each === name ? names[slot] : each)), "", slot);
}

function show(note) {
  const team = view.teams[player];
  const list = ({ name, role, shirt }, slot) => {
    if (!shirt) return null;
    const select = make("select", { ariaLabel: `Who plays as ${shirt}`, onchange: () => pickFor(slot, select.value) });
    fillSelect(select, team.rows.filter((row) => row.role === role).map((row) => row.name));
    select.value = name;
    return select;
  };
  const sides = wanted.seats.map(({ agent, name }, side) => {
    const onclick = () => ((player = side), refresh(""));
    return make("button", { type: "button", ariaPressed: side === player, onclick }, sideMark(side), agent || name || view.names[side]);
  });
  byId("sides").replaceChildren(...sides);
  byId("formation").replaceChildren(parsePicture(view.picture));
  byId("squad").replaceChildren(teamTable(team, list));
  byId("suggestion").replaceChildren(note || "Pick who has each number on the pitch. The others sit on the bench.");
}

function stopSearch() {
  search = null;
  setEnabled("suggest", true);
}

// This is no errand, as the rest of the screen can be used meanwhile. Any change there calls the search off.
async function suggest() {
  const [own, bar] = [(search = {}), make("progress")];
  setEnabled("suggest", false);
  byId("suggestion").replaceChildren(bar, " Trying lineups in many matches. That may take a minute or two.");
  try {
    const path = `suggestions/${(await request("POST", "suggestions", question())).id}`;
    while (search === own) {
      const { share, lineup, words } = await request("GET", path);
      if (lineup && search === own) return setLineup(lineup, words);
      if (share) bar.value = share;
      await new Promise((resume) => setTimeout(resume, POLL));
    }
    await request("DELETE", path);
  } catch (error) {
    if (search !== own) return;
    stopSearch();
    show("");
    showTrouble(error.message);
  }
}

function start() {
  if (!isSecondHalf()) errand(() => request("POST", "matches", wanted), (begun) => navigate(`#${begun.id}`, { given: { view: begun } }));
}

onPress({ suggest, "kick-off": start });
addScreen("eleven", { open, leave: () => (stopSearch(), (view = null)) });
