// The page's entry point: it loads the screens, wires the header, and opens what the address says.

import { byId, onPress, showTrouble } from "./dom.js";
import "./eleven.js";
import "./match.js";
import { navigate, route } from "./screens.js";
import { chosenGame } from "./setup.js";
import "./table.js";

const topic = () => byId("match").dataset.game || chosenGame();

// The button stands out in a match until that game's help has been read.
const markHelp = () => byId("show-help").classList.toggle("main", !byId("match").hidden && !localStorage[`told ${topic()}`]);

function showHelp() {
  for (const article of byId("help").querySelectorAll("article")) article.hidden = article.dataset.game !== topic();
  localStorage[`told ${topic()}`] = true;
  markHelp();
  byId("help").showModal();
  byId("help").scrollTo(0, 0);
}

onPress({ "show-help": showHelp, "show-setup": () => navigate("") });
byId("trouble").lastChild.onclick = () => showTrouble("");
addEventListener("screen", markHelp);
route();
