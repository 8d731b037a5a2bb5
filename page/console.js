// The Lua prompt, what scripts print, and their errors.

import { request } from "./connection.js";
import { byId, control, element, setText } from "./dom.js";
import { dataOf, on } from "./state.js";

const log = byId("log");
const entry = control("entry");
/** @type {string[]} */
const history = [];
let historyIndex = 0;
let lastShownLine = 0;
let lastDismissedLine = 0;

export function toggleConsole(isOpen = Boolean(log.hidden)) {
  log.hidden = !isOpen;
  log.scrollTop = log.scrollHeight;
  if (isOpen) entry.focus();
  else entry.blur();
}

function showErrors() {
  const errors = dataOf("log")?.errors.filter(({ number }) => number > lastDismissedLine) ?? [];
  byId("errors").hidden = errors.length === 0;
  setText("error-text", errors.map(({ text }) => text).join("\n"));
}

/** @param {KeyboardEvent} event */
entry.onkeydown = (event) => {
  const historyStep = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === "Enter" && !event.shiftKey && entry.value.trim()) {
    const source = entry.value;
    request({ lua: source }).then(({ error }) => {
      if (error) entry.value ||= source;
    });
    historyIndex = history.push(entry.value);
    entry.value = "";
    toggleConsole(true);
  } else if (historyStep && (!entry.value.includes("\n") || entry.value === history[historyIndex])) {
    historyIndex = Math.min(Math.max(historyIndex + historyStep, 0), history.length);
    entry.value = history[historyIndex] ?? "";
  } else if (event.key === "Escape" || (event.key === "`" && !entry.value)) {
    toggleConsole(false);
  } else {
    return;
  }
  event.preventDefault();
};
byId("toggle-log").onclick = () => toggleConsole();
byId("cancel").onclick = () => request("cancel_lua");
byId("dismiss").onclick = () => {
  lastDismissedLine = lastShownLine;
  showErrors();
};

on(["status"], () => (byId("cancel").hidden = !dataOf("status")?.answering));
on(["log"], () => {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  const lines = dataOf("log")?.lines.filter(({ number }) => number > lastShownLine) ?? [];
  log.append(...lines.map(({ tone, text }) => element("pre", { className: tone }, text)));
  lastShownLine = lines.at(-1)?.number ?? lastShownLine;
  while (log.childElementCount > 1000) log.firstElementChild?.remove();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
  showErrors();
});
