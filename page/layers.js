// Choosing what is drawn: the layers, the legend and the slice.

import { notify, request } from "./connection.js";
import { byId, control, element, setText } from "./dom.js";
import { topicName } from "./messages.js";
import { STYLES } from "./renderer.js";
import { bodyWidth, changed, dataOf, on, state } from "./state.js";

/** @import { Topic } from "./messages.js" */

const CLASS_LAYERS = {
  navmesh: "Navmesh",
  navcells: "Navcells",
  zones: "Zones",
  pov: "POV edges",
  arrows: "Route's flow field",
  portals: "Portals",
};
const LAYERS = { ...CLASS_LAYERS, uncovered: "Uncovered floor", marks: "Marks" };
const OPTIONAL_TOPICS = [...Object.keys(LAYERS), "sight", "followed"];

let classIndex = 0;
let legendKey = "";

function wantedTopics() {
  /** @type {Topic[]} */
  const wanted = Object.keys(LAYERS)
    .filter((name) => control(`layer-${name}`).checked)
    .map((name) => (name in CLASS_LAYERS ? { [name]: classIndex } : name));
  if (state.mode === "walk") wanted.push("sight");
  if (state.followed !== null) wanted.push({ followed: state.followed });
  return wanted;
}

function dropUnwanted() {
  /** @type {string[]} */
  const wanted = wantedTopics().map(topicName);
  for (const name of OPTIONAL_TOPICS) if (!wanted.includes(name)) state.latest.delete(name);
}

function subscribe() {
  dropUnwanted();
  notify({ watch: wantedTopics() });
  changed("parts");
}

function showLegend() {
  const parts = [...state.latest.values()]
    .flatMap(({ parts }) => parts)
    .filter(({ name, style }) => name && style !== "arrow");
  const entries = [...new Map(parts.map(({ name, style, color }) => [name, { name, style, color }])).values()];
  const key = JSON.stringify([entries, [...state.hidden]]);
  if (key === legendKey) return;
  legendKey = key;
  const rows = entries.map(({ name, style, color }) => {
    const sign = element("i", {}, STYLES[style].sign);
    sign.style.color = color;
    const onclick = () => {
      if (!state.hidden.delete(name)) state.hidden.add(name);
      changed("parts");
    };
    const ariaPressed = String(!state.hidden.has(name));
    return element("button", { onclick, title: "Show or hide", ariaPressed }, sign, name);
  });
  byId("legend").replaceChildren(...rows, element("span", { className: "faint" }, "➤ one way only"));
}

/** @type {(height: number) => void} */
export function sliceAt(height) {
  const level = dataOf("level");
  if (!level) return;
  const [low, high] = level.initial_view.map((corner) => corner[2]);
  state.slice = height >= high || level.flat ? Infinity : Math.max(height, low);
  control("slice").value = String(Math.min((state.slice - low) / (high - low), 1));
  const decimals = level.size < 10 ? 1 : 0;
  setText("slice-height", state.slice === Infinity ? "off" : (state.slice + level.ground).toFixed(decimals));
  state.needsRedraw = true;
}

/** Moves the slice up by `steps` body widths. @type {(steps: number) => void} */
export function moveSlice(steps) {
  const level = dataOf("level");
  if (level) sliceAt(Math.min(state.slice, level.initial_view[1][2]) + steps * level.size);
}

/** @type {(pos: import("./vector.js").Vec) => void} */
export const sliceAbove = (pos) => sliceAt(pos[2] + 3 * bodyWidth());

for (const [name, title] of Object.entries(LAYERS)) {
  const checked = name === "marks";
  const box = element("input", { type: "checkbox", id: `layer-${name}`, checked, onchange: subscribe });
  byId("layers").append(element("label", {}, box, title));
}
byId("class").onchange = async () => {
  classIndex = (await request({ class: control("class").value })).id ?? classIndex;
  subscribe();
};
byId("slice").oninput = () => {
  const [low, high] = dataOf("level")?.initial_view.map((corner) => corner[2]) ?? [0, 0];
  sliceAt(control("slice").value === "1" ? Infinity : low + Number(control("slice").value) * (high - low));
};

on(["subscriptions", "connection"], subscribe);
on(["parts"], showLegend);
// A topic's message may have been on its way when the topic was switched off.
on(OPTIONAL_TOPICS, dropUnwanted);
on(["level"], () => {
  const level = dataOf("level");
  const chosen = control("class").value || level?.class;
  byId("class").replaceChildren(
    ...(level?.classes ?? []).map((name) => element("option", { selected: name === chosen }, name)),
  );
  byId("slicing").hidden = Boolean(level?.flat);
  sliceAt(state.slice);
});
