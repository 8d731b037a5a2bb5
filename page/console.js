// The Lua prompt, and what scripts print.

import { request } from "./connection.js";
import { byId, control, element } from "./dom.js";
import { dataOf, on } from "./state.js";

const MAX_LINES = 2000;

const log = byId("log");
const lines = byId("lines");
const entry = control("entry");
/** @type {string[]} */
const history = [];
let historyIndex = 0;
let lastShownLine = 0;
let linesDropped = 0;
/** Lines that have been entered, of a block that is still open. */
let openBlock = "";
/** Entered lines are sent one after another, since each answer says whether the next belongs to the same entry. */
let sending = Promise.resolve();
let linesUnsent = 0;

export function toggleConsole(isOpen = Boolean(log.hidden)) {
  log.hidden = !isOpen;
  log.scrollTop = log.scrollHeight;
  if (isOpen) entry.focus();
  else entry.blur();
}

/** Makes a change to the log, and stays at its end if that was in view. @type {(change: () => void) => void} */
function keepingEnd(change) {
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  change();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}

function submit() {
  const line = entry.value;
  entry.value = "";
  linesUnsent++;
  toggleConsole(true);
  sending = sending.then(async () => {
    const source = openBlock + line;
    const { error, unfinished } = await request({ lua: source });
    openBlock = unfinished || error ? `${source}\n` : "";
    if (!unfinished) historyIndex = history.push(source);
    // What has not run goes back in the box, ahead of whatever has been typed meanwhile.
    if (--linesUnsent === 0 && openBlock) [entry.value, openBlock] = [openBlock + entry.value, ""];
  });
}

async function complete() {
  const [typed, caret] = [entry.value, entry.selectionStart ?? 0];
  const path = /[\w.:[\]]*$/.exec(typed.slice(0, caret))?.[0] ?? "";
  const { names = [] } = await request({ complete: path });
  if (entry.value !== typed || names.length === 0) return;
  const partial = /\w*$/.exec(path)?.[0] ?? "";
  let shared = names[0];
  while (!names.every((name) => name.startsWith(shared))) shared = shared.slice(0, -1);
  entry.setRangeText(shared.slice(partial.length), caret, caret, "end");
  if (names.length === 1 || shared !== partial) return;
  lines.append(element("pre", { className: "note" }, names.join("  ")));
  toggleConsole(true);
}

function interrupt() {
  if (dataOf("status")?.answering) request("cancel_lua");
  else if (entry.value) entry.value = "";
  else request("cancel");
}

/** @param {KeyboardEvent} event */
entry.onkeydown = (event) => {
  const historyStep = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const hasSelection = entry.selectionStart !== entry.selectionEnd;
  if (event.key === "Enter" && !event.shiftKey) {
    if (entry.value.trim() || linesUnsent > 0) submit();
  } else if (event.key === "Tab" && !event.shiftKey && entry.value) {
    complete();
  } else if (event.key === "c" && event.ctrlKey && !hasSelection) {
    interrupt();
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

on(["status"], () => {
  const { answering = false, queued = [] } = dataOf("status") ?? {};
  byId("cancel").hidden = !answering;
  const waiting = queued.map((source) => element("pre", { className: "entry queued" }, source));
  keepingEnd(() => byId("queued").replaceChildren(...waiting));
});
on(["log"], () => {
  const fresh = dataOf("log")?.lines.filter(({ number }) => number > lastShownLine) ?? [];
  const missed = (fresh[0]?.number ?? 0) - lastShownLine - 1;
  lastShownLine = fresh.at(-1)?.number ?? lastShownLine;
  keepingEnd(() => {
    if (missed > 0) lines.append(element("pre", { className: "note" }, `… ${missed} lines are left out here`));
    lines.append(...fresh.map(({ tone, text }) => element("pre", { className: tone }, text)));
    for (; lines.childElementCount > MAX_LINES; linesDropped++) lines.firstElementChild?.remove();
    byId("dropped").hidden = linesDropped === 0;
  });
});
