// The timeline: showing this tab a time in the trace, and playing on from there.

import { notify, request } from "./connection.js";
import { byId, control, setText } from "./dom.js";
import { changed, dataOf, isReplay, on, state } from "./state.js";
import { clamp } from "./vector.js";

const STEP_SECONDS = 0.1;
/** @type {Record<string, string>} By a bot's status, and by a problem's kind. Any other kind is a warning's colour. */
const COLORS = {
  idle: "#313b4c",
  moving: "#56b4e9",
  arrived: "#3dd6a8",
  cancelled: "#9aa6b8",
  no_route: "#ff5a5a",
  stuck: "#ff5a5a",
  error: "#ff5a5a",
  died: "#e8ecf2",
};
const WARNING = "#ffc830";

const slider = control("scrub");
const canvas = /** @type {HTMLCanvasElement} */ (byId("track"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

let isPlaying = false;
/** @type {[number, number] | undefined} A live trace grows, which must not move the slider under the pointer. */
let heldRange;

/** @returns {[number, number]} */
const range = () => heldRange ?? [dataOf("status")?.trace.start ?? 0, dataOf("status")?.trace.end ?? 0];

export const shownTime = () => state.time ?? dataOf("status")?.trace.end ?? 0;

/** Shows a time; or with `null`, the present. A replay has none, and shows its end. @type {(time: number | null) => void} */
export function seek(time) {
  const { end = 0 } = dataOf("status")?.trace ?? {};
  // A problem may be older than the oldest position that is kept, and is still shown.
  state.time = time === null && !isReplay() ? null : clamp(time ?? end, 0, end);
  isPlaying &&= state.time !== null;
  notify({ seek: state.time });
  changed("time");
}

/** Stops playing, and shows a time. @type {(time: number | null) => void} */
export function stopAt(time) {
  isPlaying = false;
  seek(time);
}

/** @type {(steps: number) => void} */
export const stepBy = (steps) => stopAt(Math.max(shownTime() + steps * STEP_SECONDS, range()[0]));

export function togglePlay() {
  if (state.time === null) return stopAt(shownTime());
  isPlaying = !isPlaying;
  seek(isReplay() && state.time >= range()[1] ? range()[0] : state.time);
}

/** Call this in each frame. @type {(seconds: number) => void} */
export function play(seconds) {
  if (!isPlaying || state.time === null) return;
  const time = state.time + seconds * Number(control("play-speed").value);
  if (time < range()[1]) seek(time);
  else stopAt(null);
}

function draw() {
  const [start, end] = range();
  Object.assign(canvas, { width: Math.round(canvas.clientWidth * devicePixelRatio), height: 24 });
  /** @type {(time: number) => number} */
  const x = (time) => ((time - start) / (end - start || 1)) * canvas.width;
  const statuses = dataOf("followed")?.statuses ?? [[start, "idle"]];
  for (const [index, [from, status]] of statuses.entries()) {
    context.fillStyle = COLORS[status];
    context.fillRect(x(from), 16, x(statuses[index + 1]?.[0] ?? end) - x(from) + 1, 5);
  }
  // The worst problems come first, and are drawn last.
  for (const { kind, stops } of [...(dataOf("timeline")?.groups ?? [])].reverse()) {
    context.fillStyle = COLORS[kind] ?? WARNING;
    for (const { time } of stops) {
      context.fillRect(clamp(x(time) - 1, -3, canvas.width - 3), 2, 3, 12);
    }
  }
}

function show() {
  const [start, end] = range();
  const isPast = state.time !== null;
  Object.assign(slider, { min: String(start), max: String(end) });
  slider.value = String(state.time ?? end);
  setText("shown-time", `${shownTime().toFixed(2)} s`);
  setText("play", isPlaying || !isPast ? "❚❚" : "▶");
  byId("live").ariaPressed = String(!isPast);
  const levelTime = dataOf("status")?.trace.levelTime ?? -1;
  const isLevelNewer = isPast && shownTime() < levelTime;
  const notes = [
    isPast && !isReplay() ? "The past. Waypoints and layers are as they are now." : "",
    isLevelNewer ? `The level is drawn as it was read again at ${levelTime.toFixed(1)} s.` : "",
  ];
  setText("past", notes.filter(Boolean).join(" "));
  byId("past").hidden = !notes.some(Boolean);
  draw();
}

slider.oninput = () => stopAt(Number(slider.value));
slider.onpointerdown = () => (heldRange = range());
slider.onlostpointercapture = slider.onpointerup = () => {
  heldRange = undefined;
  slider.blur();
};
byId("step-back").onclick = () => stepBy(-1);
byId("step-on").onclick = () => stepBy(1);
byId("play").onclick = togglePlay;
byId("live").onclick = () => stopAt(null);
byId("save-trace").onclick = () => request("save_trace");

on(["status", "time", "timeline", "followed"], show);
on(["status"], () => isReplay() && state.time === null && stopAt(range()[0]));
on(["connection"], () => notify({ seek: state.time }));
new ResizeObserver(draw).observe(canvas);
