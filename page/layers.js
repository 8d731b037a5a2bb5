// Choosing what is drawn: the layers, the legend and the slice.

import { notify, request } from "./connection.js";
import { byId, control, element, setText } from "./dom.js";
import { nameOf } from "./messages.js";
import { STYLES } from "./renderer.js";
import { bodyWidth, changed, dataOf, on, state } from "./state.js";

/** @import { Topic } from "./messages.js" */

const CLASS_LAYERS = {
  navcells: "Navcells",
  zones: "Zones",
  pov: "POV edges",
  arrows: "Route's flow field",
  portals: "Portals",
};
const LAYERS = { ...CLASS_LAYERS, uncovered: "Uncovered floor", marks: "Marks" };

let classIndex = 0;
let legendKey = "";

/** @type {(name: string) => boolean} */
const isChosen = (name) => control(`layer-${name}`).checked;

function subscribe() {
  /** @type {Topic[]} */
  const wanted = Object.keys(LAYERS)
    .filter(isChosen)
    .map((name) => (name in CLASS_LAYERS ? { [name]: classIndex } : name));
  if (state.mode === "walk") wanted.push("sight");
  if (state.followed !== null) wanted.push({ followed: state.followed });
  for (const name of [...Object.keys(LAYERS), "sight", "followed"]) {
    if (!wanted.some((topic) => nameOf(topic) === name)) state.latest.delete(name);
  }
  notify({ watch: wanted });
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
    return element(
      "button",
      { onclick, title: "Show or hide", ariaPressed: String(!state.hidden.has(name)) },
      sign,
      name,
    );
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
  setText(
    "slice-height",
    state.slice === Infinity ? "off" : (state.slice + level.ground).toFixed(level.size < 10 ? 1 : 0),
  );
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
  const box = element("input", {
    type: "checkbox",
    id: `layer-${name}`,
    checked: name === "marks",
    onchange: subscribe,
  });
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
on(Object.keys(LAYERS), () => {
  for (const name of Object.keys(LAYERS)) if (!isChosen(name)) state.latest.delete(name);
});
on(["sight"], () => {
  if (state.mode !== "walk") state.latest.delete("sight");
});
on(["followed"], () => {
  if (state.followed === null) state.latest.delete("followed");
});
on(["level"], () => {
  const level = dataOf("level");
  const chosen = control("class").value || level?.class;
  byId("class").replaceChildren(
    ...(level?.classes ?? []).map((name) => element("option", { selected: name === chosen }, name)),
  );
  byId("slicing").hidden = Boolean(level?.flat);
  sliceAt(state.slice);
});
