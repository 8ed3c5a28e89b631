// Binds the page's buttons and keys.
import { Controls } from "./controls.js";
import { getElement } from "./dom.js";
import { loadExamples } from "./examples.js";
import { LocalStore } from "./storage.js";

const store = new LocalStore("localStorage");

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (store.get("theme") ?? (prefersDark.matches ? "dark" : "light")) === "dark";
function applyTheme() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  getElement("theme").textContent = isDark() ? "Light" : "Dark";
}
prefersDark.onchange = applyTheme;
getElement("theme").onclick = () => {
  store.set("theme", isDark() ? "light" : "dark");
  applyTheme();
};
applyTheme();

const controls = new Controls(await loadExamples(), store);
const { program } = controls.workspace;

for (const action of /** @type {const} */ (["run", "next", "step", "play", "stop"])) {
  getElement(action).onclick = () => controls[action]();
}

getElement("results").onclick = (event) => {
  const { line, column } = event.target instanceof HTMLElement ? event.target.dataset : {};
  if (line) program.moveCaret(Number(line), Number(column));
};

/** @param {KeyboardEvent} event */
function getKeyAction({ key, ctrlKey, metaKey, shiftKey, target }) {
  if (ctrlKey || metaKey) {
    if (key === "Enter") return () => controls.run();
    if (key === ";") return () => controls.next();
  } else if (key === "Escape") {
    return () => controls.stop();
  } else if (!shiftKey) {
    if (key === "F10") return () => controls.step();
    if (key === "Enter" && target === getElement("goal")) return () => controls.run();
    if (key === "Enter" && target === getElement("program")) return () => program.insertNewline();
  }
  return undefined;
}

addEventListener("keydown", (event) => {
  const action = getKeyAction(event);
  if (!action || event.isComposing || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  action();
});

// Otherwise the query's session would remain on the server until it expires.
addEventListener("pagehide", () => controls.stop());

document.querySelector("main")?.removeAttribute("inert");
