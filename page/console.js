// The Lua prompt, what scripts print, and their errors.

import { ask } from "./connection.js";
import { byId, control, element, setText } from "./dom.js";
import { facts, on } from "./state.js";

const [log, entry] = [byId("log"), control("entry")];
/** @type {string[]} */
const history = [];
let recalled = 0;
let [shown, dismissed] = [0, 0];

export function toggleConsole(isOpen = Boolean(log.hidden)) {
  log.hidden = !isOpen;
  log.scrollTop = log.scrollHeight;
  if (isOpen) entry.focus();
  else entry.blur();
}

function showErrors() {
  const errors = facts("log")?.errors.filter(({ number }) => number > dismissed) ?? [];
  byId("errors").hidden = errors.length === 0;
  setText("error-text", errors.map(({ text }) => text).join("\n"));
}

/** @param {KeyboardEvent} event */
entry.onkeydown = (event) => {
  const back = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === "Enter" && !event.shiftKey && entry.value.trim()) {
    const source = entry.value;
    ask({ lua: source }).then(({ error }) => error && (entry.value ||= source));
    recalled = history.push(entry.value);
    entry.value = "";
    toggleConsole(true);
  } else if (back && (!entry.value.includes("\n") || entry.value === history[recalled])) {
    recalled = Math.min(Math.max(recalled + back, 0), history.length);
    entry.value = history[recalled] ?? "";
  } else if (event.key === "Escape" || (event.key === "`" && !entry.value)) {
    toggleConsole(false);
  } else {
    return;
  }
  event.preventDefault();
};
byId("toggle-log").onclick = () => toggleConsole();
byId("cancel").onclick = () => ask("cancel_lua");
byId("dismiss").onclick = () => {
  dismissed = shown;
  showErrors();
};

on(["status"], () => (byId("cancel").hidden = !facts("status")?.answering));
on(["log"], () => {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  const lines = facts("log")?.lines.filter(({ number }) => number > shown) ?? [];
  log.append(...lines.map(({ tone, text }) => element("pre", { className: tone }, text)));
  shown = lines.at(-1)?.number ?? shown;
  while (log.childElementCount > 1000) log.firstElementChild?.remove();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
  showErrors();
});
