// The list of bots, and following one of them.

import { camera, showSpot } from "./camera.js";
import { byId, control, element, setText } from "./dom.js";
import { sliceAbove, sliceAt } from "./layers.js";
import { botPosition } from "./messages.js";
import { bodyWidth, changed, dataOf, on, showPane, state } from "./state.js";
import { stopAt } from "./timeline.js";
import { distance, mix } from "./vector.js";

/** Following moves the slice with the bot, and then puts it back here. */
let sliceBefore = Infinity;
/** @type {Map<number, HTMLElement>} Rows are kept, so that one is not replaced in the middle of a click. */
const rows = new Map();
let historyKey = "";

/** @type {(id: number | null) => void} */
export function follow(id) {
  if (id !== null) showPane("bots");
  if (id === state.followed) return;
  if (state.followed === null) sliceBefore = state.slice;
  if (id === null) sliceAt(sliceBefore);
  Object.assign(state, { followed: id, rings: [] });
  state.latest.delete("followed");
  changed("subscriptions");
  changed("followed");
  if (id !== null) rows.get(id)?.scrollIntoView({ block: "nearest" });
}

/** Moves the camera after the followed bot. False if there is none to be seen. @type {(seconds: number) => boolean} */
export function trackFollowed(seconds) {
  const pos = botPosition(state.latest.get("frame"), state.followed);
  if (state.followed !== null) state.rings = pos ? [pos] : [];
  if (!pos) return false;
  state.needsRedraw ||= distance(camera.target, pos) > camera.distance / 10000;
  camera.target = mix(camera.target, pos, 1 - Math.exp(-6 * seconds));
  const isSliceFar = Math.abs(state.slice - pos[2]) > 4 * bodyWidth();
  if (isSliceFar || state.slice < pos[2] + (dataOf("level")?.eye ?? 0)) sliceAbove(pos);
  return true;
}

/** @type {(id: number) => HTMLElement} */
function newRow(id) {
  const onclick = () => {
    follow(id === state.followed ? null : id);
    const pos = botPosition(state.latest.get("frame"), state.followed);
    if (pos) showSpot(pos);
  };
  const row = element("button", { onclick }, element("i", {}, "●"), element("span", {}), element("span", {}));
  rows.set(id, row);
  return row;
}

function showList() {
  const { bots = [], count = 0 } = dataOf("roster") ?? {};
  const filter = control("bot-filter").value.trim().toLowerCase();
  const shown = bots.filter(({ name, team, status }) =>
    `${name} ${team ?? ""} ${status}`.toLowerCase().includes(filter),
  );
  const wanted = shown.map(({ id, name, team, status, color }) => {
    const row = rows.get(id) ?? newRow(id);
    const [dot, label, condition] = /** @type {HTMLElement[]} */ ([...row.children]);
    dot.style.color = color;
    label.textContent = team ? `${name}, of ${team}` : name;
    Object.assign(condition, {
      textContent: status,
      className: ["stuck", "no_route"].includes(status) ? "error" : "faint",
    });
    row.ariaPressed = String(id === state.followed);
    return row;
  });
  const list = byId("bot-list");
  if (wanted.length !== list.children.length || wanted.some((row, index) => row !== list.children[index])) {
    list.replaceChildren(...wanted);
  }
  for (const [id, row] of rows) if (!row.isConnected) rows.delete(id);
  setText("show-bots", count > 0 ? `Bots (${count})` : "Bots");
}

function showFollowed() {
  const bot = dataOf("followed");
  const hint = dataOf("roster")?.count ? "Click a bot, here or in the level, to follow it." : "There are no bots.";
  setText("bot-name", bot ? [bot.name, bot.team].filter(Boolean).join(", of ") : "");
  setText("bot-text", bot?.text ?? hint);
  const jobs = (bot?.jobs ?? []).flatMap(({ text, line }) => [
    element("div", {}, text),
    element("pre", { hidden: !line }, line ?? ""),
  ]);
  byId("jobs").replaceChildren(...jobs);
  const history = bot?.history ?? [];
  if (JSON.stringify(history) === historyKey) return;
  historyKey = JSON.stringify(history);
  const entries = history.map(({ time, text, at, source }) => {
    const title = [at, source].filter(Boolean).join(": ");
    const when = element("span", { className: "faint" }, time.toFixed(2));
    return element("button", { title, onclick: () => stopAt(time) }, when, element("span", {}, text));
  });
  byId("bot-history").replaceChildren(...entries);
}

byId("bot-filter").oninput = showList;
on(["roster", "followed"], showList);
on(["followed", "roster"], showFollowed);
