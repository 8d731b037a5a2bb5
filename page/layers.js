// Choosing what is drawn: the layers, the legend and the slice.

import { notify, request } from "./connection.js";
import { byId, control, element, setText } from "./dom.js";
import { topicName } from "./messages.js";
import { STYLES } from "./renderer.js";
import { bodyWidth, changed, dataOf, drawnMessages, on, state } from "./state.js";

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
const NOT_IN_REPLAY = ["arrows", "uncovered"];
const OPTIONAL_TOPICS = [...Object.keys(LAYERS), "sight", "followed", "section"];

let classIndex = 0;
/** @type {number | undefined} The height that the section is asked for at, in thousandths of a body's width. */
let sectionHeight;
/** @type {unknown} The last section to have come, when the next was asked for. */
let sectionBefore = null;
let legendKey = "";

function wantedTopics() {
  /** @type {Topic[]} */
  const wanted = Object.keys(LAYERS)
    .filter((name) => control(`layer-${name}`).checked)
    .map((name) => (name in CLASS_LAYERS ? { [name]: classIndex } : name));
  if (state.mode === "walk") wanted.push("sight");
  if (state.followed !== null) wanted.push({ followed: state.followed });
  if (sectionHeight !== undefined) wanted.push({ section: sectionHeight });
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

/** One section is asked for at a time, or none would be finished while the slice is dragged. */
function updateSection() {
  const height = state.slice === Infinity ? undefined : Math.round((1000 * state.slice) / bodyWidth());
  const isAwaited = sectionHeight !== undefined && state.latest.get("section") === sectionBefore;
  if (height === sectionHeight || (isAwaited && height !== undefined)) return;
  [sectionHeight, sectionBefore] = [height, state.latest.get("section")];
  subscribe();
}

function showLegend() {
  const parts = drawnMessages()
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
  // A slice at a round height would lie in the plane of a floor, and the two would flicker.
  const notch = level.size / 50;
  state.slice = height >= high || level.flat ? Infinity : (Math.floor(Math.max(height, low) / notch) + 0.37) * notch;
  control("slice").value = String(Math.min((state.slice - low) / (high - low), 1));
  const decimals = level.size < 10 ? 1 : 0;
  setText("slice-height", state.slice === Infinity ? "off" : (state.slice + level.ground).toFixed(decimals));
  updateSection();
  state.needsRedraw = true;
}

/** Moves the slice up by `steps` body widths. @type {(steps: number) => void} */
export function moveSlice(steps) {
  const level = dataOf("level");
  if (level) sliceAt(Math.min(state.slice, level.initial_view[1][2]) + steps * level.size);
}

/** @type {(pos: import("./vector.js").Vec) => void} */
export const sliceAbove = (pos) => sliceAt(pos[2] + 3 * bodyWidth());

/** All tabs share the class, as they do the route. */
function showClass() {
  const route = dataOf("route");
  if (!route) return;
  control("class").value = route.class;
  if (route.classIndex === classIndex) return;
  classIndex = route.classIndex;
  subscribe();
}

for (const [name, title] of Object.entries(LAYERS)) {
  const checked = name === "marks";
  const box = element("input", { type: "checkbox", id: `layer-${name}`, checked, onchange: subscribe });
  byId("layers").append(
    element("label", { className: NOT_IN_REPLAY.includes(name) ? "not-in-replay" : "" }, box, title),
  );
}
byId("class").onchange = () => request({ class: control("class").value }).then(showClass);
byId("slice").oninput = () => {
  const [low, high] = dataOf("level")?.initial_view.map((corner) => corner[2]) ?? [0, 0];
  sliceAt(control("slice").value === "1" ? Infinity : low + Number(control("slice").value) * (high - low));
};

on(["subscriptions", "connection"], subscribe);
on(["parts", "time"], showLegend);
on(["section"], updateSection);
on(["route"], showClass);
// A topic's message may have been on its way when the topic was switched off.
on(OPTIONAL_TOPICS, dropUnwanted);
on(["level"], () => {
  const level = dataOf("level");
  const chosen = dataOf("route")?.class ?? level?.class;
  byId("class").replaceChildren(
    ...(level?.classes ?? []).map((name) => element("option", { selected: name === chosen }, name)),
  );
  byId("slicing").hidden = Boolean(level?.flat);
  sliceAt(state.slice);
});
