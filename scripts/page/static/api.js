// Requests to the server. An *errand* is what the page waits for, and a later one takes the place of an earlier.

import { byId, showTrouble } from "./dom.js";

const PATIENCE = 3000; // milliseconds, after which a wait is explained

let errands = 0; // how many have been begun or dropped
export let busy = false;

async function send(method, path, body) {
  const options = { method };
  if (body !== undefined) {
    options.body = typeof body === "string" ? body : JSON.stringify(body);
    options.headers = { "content-type": "application/json" };
  }
  const silence = () => {
    throw new Error("the server does not answer. If it has stopped, start bordsport play again: your matches are kept.");
  };
  const response = await fetch(`api/${path}`, options).catch(silence);
  const content = await response.blob().catch(silence);
  if (response.ok) return content;
  const answer = await content.text().then(JSON.parse).catch(() => null);
  const message = answer?.detail ?? `the server failed with status ${response.status}; see its terminal`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const request = async (...parts) => JSON.parse((await (await send(...parts)).text()) || "null");

export const requestFile = (path) => send("GET", path);

function setBusy(wanted) {
  document.body.ariaBusy = busy = wanted;
  byId("waiting").hidden = true;
}

// Wait for `ask`, and give its answer to `then`. If it fails, say why and give the error to `failed`.
export async function errand(ask, then, failed = () => {}) {
  const number = ++errands;
  setBusy(true);
  const slow = setTimeout(() => number === errands && (byId("waiting").hidden = false), PATIENCE);
  const [answer, error] = await ask().then((found) => [found, null], (fault) => [null, fault]);
  clearTimeout(slow);
  if (number !== errands) return;
  setBusy(false);
  showTrouble(error?.message ?? "");
  if (error) failed(error);
  else then(answer);
}

export function dropErrand() {
  errands++;
  setBusy(false);
}
