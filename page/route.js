// Asking for a route, and showing its reasons. All tabs share the route, so each request changes only its own part.

import { request } from "./connection.js";
import { byId, control, setText } from "./dom.js";
import { dataOf, on, showPane, state } from "./state.js";

/** @import { Vec } from "./vector.js" */

/** @type {Vec | undefined} A first click, which the next makes a route of. */
let start;

/** @type {(pos?: Vec) => void} */
function setStart(pos) {
  start = pos;
  state.rings = pos ? [pos] : [];
  show();
}

/** @type {(pos: Vec, isThrough: boolean) => void} */
export function addPoint(pos, isThrough) {
  showPane("route");
  if (isThrough) request({ route: { through: pos } });
  else if (start) request({ route: { ends: [start, pos] } });
  setStart(isThrough || start ? undefined : pos);
}

/** Forgets a first click. False if there was none. */
export function forgetStart() {
  const hadStart = start !== undefined;
  setStart();
  return hadStart;
}

export const clearRoute = () => request({ route: "clear" });

function show() {
  const { text, whyNot, via } = dataOf("route") ?? {};
  const prompt = start ? "Now click where it ends." : "Click where it starts, then where it ends.";
  setText("why-not", whyNot ?? "");
  byId("why-not").hidden = !whyNot;
  setText("explanation", start || !text ? prompt : `For a ${dataOf("route")?.class}. ${text}`);
  control("via").value = via ?? "";
}

byId("via").onchange = () => request({ route: { via: control("via").value || null } });
on(["route"], () => {
  show();
  byId("route-text").scrollTop = 0;
});
