// The entry point: mode switching, the keys that every mode has, and the render loop.

import { camera, showLevel } from "./camera.js";
import { connect, notify, request } from "./connection.js";
import { toggleConsole } from "./console.js";
import { debug } from "./debug.js";
import { byId, control, element, toast } from "./dom.js";
import "./drafts.js";
import { edit } from "./edit.js";
import "./jobs.js";
import { drawLabels } from "./labels.js";
import { moveSlice, sliceAt } from "./layers.js";
import { cancelDrag, listenToPointer, pointer } from "./navigation.js";
import "./notices.js";
import { pointUnder } from "./picking.js";
import { canDraw, render } from "./renderer.js";
import "./sound.js";
import { changed, dataOf, isReplay, on, showPane, state } from "./state.js";
import { stepBy } from "./timeline.js";
import { actions } from "./toolbar.js";
import { walk } from "./walk.js";

const MODES = { walk, edit, debug };
const MODE_NAMES = /** @type {const} */ (["walk", "edit", "debug"]);

let hasStarted = false;
let mustAcknowledgeFrame = false;
let lastFrameTime = 0;

/** @type {(name: keyof typeof MODES) => void} */
function setMode(name) {
  if (isReplay() && name !== "debug") return;
  if (name !== "walk" && (state.mode === "walk" || !hasStarted)) sliceAt(dataOf("level")?.slice ?? Infinity);
  if (name !== state.mode) {
    MODES[state.mode].leave?.();
    if ([name, state.mode].includes("walk")) control("layer-uncovered").checked = name === "walk";
  }
  Object.assign(state, { mode: name, rings: [] });
  if (name === "walk") sliceAt(Infinity);
  for (const other of MODE_NAMES) {
    byId(`mode-${other}`).ariaPressed = String(other === name);
    byId(`panel-${other}`).hidden = other !== name;
  }
  byId("keys").replaceChildren(
    ...MODES[name].keys().map(([keys, use]) => element("span", {}, element("kbd", {}, keys), ` ${use}`)),
  );
  MODES[name].enter?.();
  changed("subscriptions");
}

async function walkFromPointer() {
  const pos = state.mode !== "walk" && !isReplay() && pointUnder(pointer);
  if (pos && !(await request({ walk: { enter: pos } })).error) setMode("walk");
}

/** @type {Partial<Record<string, () => unknown>>} */
const KEYS = {
  ...Object.fromEntries(MODE_NAMES.map((name, index) => [`Digit${index + 1}`, () => setMode(name)])),
  Backquote: () => !isReplay() && toggleConsole(),
  BracketLeft: () => state.mode !== "walk" && moveSlice(-1),
  BracketRight: () => state.mode !== "walk" && moveSlice(1),
  KeyG: walkFromPointer,
  KeyH: () => state.mode !== "walk" && showLevel(),
  KeyP: () => !isReplay() && actions.pause(),
  Comma: () => state.mode !== "walk" && stepBy(-1),
  Period: () => (state.time === null ? actions.step() : stepBy(1)),
};

/** @type {(event: KeyboardEvent) => void} */
function onKeyDown(event) {
  const isShortcut = event.ctrlKey || event.metaKey;
  const isTyping = event.target instanceof Element && event.target.matches("textarea, input:not([type]), select");
  // A text box has its own undo, but nothing to save.
  if (isTyping && !(isShortcut && event.key.toLowerCase() === "s")) return;
  if (event.code === "Escape" && cancelDrag()) return;
  const shortcuts = { s: actions.save, y: actions.redo, z: event.shiftKey ? actions.redo : actions.undo };
  const action = isShortcut
    ? shortcuts[/** @type {keyof typeof shortcuts} */ (event.key.toLowerCase())]
    : KEYS[event.code];
  const isModesKey =
    (/^(Space|Arrow)/.test(event.code) && state.mode === "walk") || (event.code === "Space" && state.mode === "debug");
  if (action || isModesKey) event.preventDefault();
  action?.();
  if (isShortcut || event.repeat) return;
  state.held.add(event.code);
  MODES[state.mode].key?.(event);
  changed("keys");
}

/** @type {(now: number) => void} */
function frame(now) {
  requestAnimationFrame(frame);
  const level = dataOf("level");
  MODES[state.mode].frame?.(Math.min((now - lastFrameTime) / 1000, 0.25));
  lastFrameTime = now;
  if (mustAcknowledgeFrame) notify("ready");
  mustAcknowledgeFrame = false;
  if (!level || !state.needsRedraw) return;
  state.needsRedraw = false;
  render(level);
  drawLabels(level);
  document.body.dataset.drawn = "yes";
}

function resize() {
  Object.assign(camera, { width: byId("scene").clientWidth || 1, height: byId("scene").clientHeight || 1 });
  state.needsRedraw = true;
}

on(["frame"], () => (mustAcknowledgeFrame = true));
on(["time"], () => state.time !== null && state.mode !== "debug" && setMode("debug"));
on(["level"], () => {
  if (hasStarted) return;
  document.body.dataset.kind = dataOf("level")?.kind;
  showLevel();
  setMode(isReplay() ? "debug" : dataOf("level")?.forRecording ? "walk" : "edit");
  if (isReplay()) showPane("problems");
  hasStarted = true;
});
for (const name of MODE_NAMES) byId(`mode-${name}`).onclick = () => setMode(name);
addEventListener("keydown", onKeyDown);
addEventListener("keyup", ({ code }) => {
  if (state.held.delete(code)) changed("keys");
});
addEventListener("blur", () => {
  state.held.clear();
  changed("keys");
});
// Take the focus off a list after a choice, so that the keys go on steering.
addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) target.blur();
});
// In a small window the list of keys would hide much of the level.
/** @type {HTMLDetailsElement} */ (byId("help")).open = innerWidth > 1000;
listenToPointer(() => MODES[state.mode]);
new ResizeObserver(resize).observe(byId("scene"));
resize();

if (canDraw) {
  connect();
  requestAnimationFrame(frame);
} else {
  toast("The viewer needs WebGL2, which this browser lacks or has switched off.", { isError: true, stays: true });
}
