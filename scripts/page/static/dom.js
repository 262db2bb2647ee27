// Building the page. Text is only ever added as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const sideMark = (player) => make("i", { className: `side-${player}` });

export const fillSelect = (select, names) => select.replaceChildren(...names.map((name) => new Option(name, name)));

export const capital = (words) => words.charAt(0).toUpperCase() + words.slice(1);

// A button that is not enabled keeps its place and can keep the focus, but does nothing.
export const setEnabled = (id, enabled) => (byId(id).ariaDisabled = !enabled);

// `handlers` has a function for each button's id.
export function onPress(handlers) {
  for (const [id, handle] of Object.entries(handlers)) byId(id).addEventListener("click", () => byId(id).ariaDisabled === "true" || handle());
}

export const details = (choice) => [choice.cost, choice.note].filter(Boolean).join(" · ");

export function choiceButton(choice, play) {
  const button = make("button", { type: "button", className: "choice", onclick: () => play(choice) }, choice.label);
  if (details(choice)) button.append(" ", make("small", {}, details(choice)));
  button.classList.toggle("risky", choice.risky);
  button.dataset.action = choice.action;
  return button;
}

export function showTrouble(message) {
  const box = byId("trouble");
  box.firstChild.textContent = capital(message);
  box.hidden = !message;
}
