// Words and rings, on a canvas over the scene.

import { camera, pose, project } from "./camera.js";
import { byId } from "./dom.js";
import { state } from "./state.js";

const MOST_SHOWN = 60;
/** In body widths. Places further off than this go unnamed. */
const PLACE_RANGE = 75;

const canvas = /** @type {HTMLCanvasElement} */ (byId("labels"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {(level: import("./messages.js").Level) => void} */
export function drawLabels(level) {
  const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", lineJoin: "round", lineWidth: 3, strokeStyle: "#141820" });

  /** @type {[number, number, number][]} The left, right and baseline of each that is drawn. */
  const taken = [];
  for (const { text, colour, at } of candidates(level).slice(0, 4 * MOST_SHOWN)) {
    const [left, y] = [at[0] + 10, at[1] - 6];
    const right = left + pen.measureText(text).width;
    if (taken.length < MOST_SHOWN && !taken.some(([a, b, line]) => left < b && a < right && Math.abs(line - y) < 14)) {
      taken.push([left, right, y]);
      pen.fillStyle = colour;
      pen.strokeText(text, left, y);
      pen.fillText(text, left, y);
    }
  }
  Object.assign(pen, { strokeStyle: "#f0e442", lineWidth: 2.5 });
  for (const at of state.rings.map((pos) => project(pos))) {
    pen.beginPath();
    if (at) pen.arc(at[0], at[1], 13, 0, 2 * Math.PI);
    pen.stroke();
  }
}

/** Those on the screen: the places' last, and otherwise the nearest first. @param {import("./messages.js").Level} level */
function candidates(level) {
  const from = pose();
  const all = [];
  for (const { name, labels } of state.latest.values()) {
    const isPlace = name === "level";
    if (isPlace && (state.hidden.has("place") || camera.distance === 0)) continue;
    for (const { pos, text, colour } of labels) {
      const at = pos[2] <= state.slice && project(pos, from);
      if (!at || at[0] < 0 || at[0] > camera.width || at[1] < 0 || at[1] > camera.height) continue;
      if (isPlace && labels.length > 16 && at[2] > PLACE_RANGE * level.size) continue;
      all.push({ text: text.slice(0, 80), colour, at, rank: Number(isPlace) });
    }
  }
  return all.sort((a, b) => a.rank - b.rank || a.at[2] - b.at[2]);
}
