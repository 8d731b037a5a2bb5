// Text labels and selection rings, on a canvas over the scene.

import { camera, pose, project } from "./camera.js";
import { byId } from "./dom.js";
import { botsIn } from "./messages.js";
import { dataOf, drawnMessages, state } from "./state.js";
import { raised } from "./vector.js";

const MAX_LABELS = 60;
/** In a larger crowd, only the bots that are followed or in trouble are named. */
const MAX_NAMED_BOTS = 40;
/** Places further away than this many body widths get no label. */
const PLACE_RANGE = 75;

const canvas = /** @type {HTMLCanvasElement} */ (byId("labels"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {(level: import("./messages.js").Level) => void} */
export function drawLabels(level) {
  const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.lineJoin = "round";
  context.lineWidth = 3;
  context.strokeStyle = "#141820";

  /** @type {{ left: number, right: number, y: number }[]} */
  const drawn = [];
  for (const { text, color, at } of candidates(level).slice(0, 4 * MAX_LABELS)) {
    const left = at[0] + 10;
    const y = at[1] - 6;
    const right = left + context.measureText(text).width;
    const overlaps = drawn.some((other) => left < other.right && other.left < right && Math.abs(other.y - y) < 14);
    if (drawn.length < MAX_LABELS && !overlaps) {
      drawn.push({ left, right, y });
      context.fillStyle = color;
      context.strokeText(text, left, y);
      context.fillText(text, left, y);
    }
  }
  Object.assign(context, { strokeStyle: "#f0e442", lineWidth: 2.5 });
  for (const at of state.rings.map((pos) => project(pos))) {
    context.beginPath();
    if (at) context.arc(at[0], at[1], 13, 0, 2 * Math.PI);
    context.stroke();
  }
}

/** The labels on screen, nearest first, with bots' names before all others and place names after. @param {import("./messages.js").Level} level */
function candidates(level) {
  const from = pose();
  const all = [];
  for (const { name, labels } of [{ name: "frame", labels: botLabels() }, ...drawnMessages()]) {
    const isPlace = name === "level";
    if (isPlace && (state.hidden.has("place") || camera.distance === 0)) continue;
    for (const { pos, text, color } of labels) {
      const at = (pos[2] <= state.slice || ["frame", "route", "followed"].includes(name)) && project(pos, from);
      if (!at || at[0] < 0 || at[0] > camera.width || at[1] < 0 || at[1] > camera.height) continue;
      if (isPlace && labels.length > 16 && at[2] > PLACE_RANGE * level.size) continue;
      all.push({ text: text.slice(0, 80), color, at, rank: name === "frame" ? -1 : Number(isPlace) });
    }
  }
  return all.sort((a, b) => a.rank - b.rank || a.at[2] - b.at[2]);
}

/** @returns {import("./messages.js").Label[]} */
function botLabels() {
  const [frame, roster] = [state.latest.get("frame"), dataOf("roster")];
  if (!frame || !roster) return [];
  const named = roster.bots.filter(
    ({ id, status }) => roster.count <= MAX_NAMED_BOTS || id === state.followed || status === "stuck",
  );
  const botsById = new Map(named.map((bot) => [bot.id, bot]));
  if (botsById.size === 0) return [];
  return [...botsIn(frame)].flatMap(({ id, pos, height }) => {
    const bot = id !== frame.data.walker && pos[2] <= state.slice && botsById.get(id);
    if (!bot) return [];
    const text = ["stuck", "no_route", "died"].includes(bot.status) ? `${bot.name} (${bot.status})` : bot.name;
    return { pos: raised(pos, height), text, color: `color-mix(in srgb, ${bot.color}, white)` };
  });
}
