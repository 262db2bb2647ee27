// Which screen is shown. Each has its own address and title, so the browser's Back button and a reload work.

import { dropErrand, request } from "./api.js";
import { byId, showTrouble } from "./dom.js";

const screens = {}; // by name, each with `open`, which is given what the address says, and perhaps `leave`
const OF_HASH = { "": "setup", "#position": "table", "#eleven": "eleven" }; // Any other is a match's id.
const SECTIONS = { setup: "setup", eleven: "eleven", match: "match", table: "match" };

export let screen = null;
export let menu = null; // what the server offers

export const addScreen = (name, handlers) => (screens[name] = handlers);

// The menu is asked for at each change of screen, since the server may have been started anew.
export async function refreshMenu() {
  try {
    menu = await request("GET", "menu");
  } catch (error) {
    showTrouble(error.message);
  }
}

// Open what the address says. `given` is for the screen, which then need not ask the server.
export async function route(given) {
  const address = location.hash;
  screens[screen]?.leave?.();
  dropErrand();
  document.querySelector("main").inert = true; // The old screen stays in view until the new one is ready.
  if (!given) await refreshMenu();
  if (menu && address === location.hash) screens[OF_HASH[address] ?? "match"].open(history.state, given);
}

// `state` stays with the address in the browser's history. With `replace`, Back does not return to the old one.
export function navigate(hash, { state = null, given, replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](state, "", hash || location.pathname);
  route(given);
}

export function showScreen(name, game = "") {
  screen = document.body.dataset.screen = name;
  for (const id of new Set(Object.values(SECTIONS))) byId(id).hidden = id !== SECTIONS[name];
  document.querySelector("main").inert = false;
  byId("show-setup").hidden = name === "setup";
  byId("match").dataset.game = game;
  scrollTo(0, 0);
  dispatchEvent(new Event("screen"));
}

export const setTitle = (...parts) => (document.title = [...parts, "bordsport"].join(" · "));

addEventListener("popstate", () => route());
