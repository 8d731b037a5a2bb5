// The toolbar: pause, step, speed, undo, redo and save.

import { request } from "./connection.js";
import { byId, control, element, setText } from "./dom.js";

import { dataOf, on } from "./state.js";

export const actions = {
  pause: () => request({ pause: !dataOf("status")?.paused }),
  step: () => request("step"),
  undo: () => request({ edit: "undo" }),
  redo: () => request({ edit: "redo" }),
  save() {
    // A tag that has been typed is part of what the user means to save.
    if (control("tag").value.trim()) /** @type {HTMLFormElement} */ (byId("tagging")).requestSubmit();
    return request("save");
  },
};

/** @type {number | undefined} */
let shownSpeed;

for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
byId("speed").onchange = () => request({ speed: Number(control("speed").value) });

on(["status", "graph", "roster"], () => {
  const status = dataOf("status");
  const graph = dataOf("graph");
  const level = dataOf("level");
  if (!status || !graph || !level) return;
  const bots = dataOf("roster")?.count ?? 0;
  document.title = `${status.unsaved ? "• " : ""}${level.title} – Waypost`;
  setText("title", level.title);
  setText("time", `${status.time.toFixed(2)} s`);
  const closed = graph.closed > 0 ? ` · closed ${graph.closed}` : "";
  setText("counts", `waypoints ${graph.waypoints.length} · links ${graph.links}${closed} · bots ${bots}`);
  setText("pause", status.paused ? "Resume" : "Pause");
  Object.assign(byId("save"), { className: status.unsaved ? "wanted" : "", title: `To ${status.file} (Ctrl+S)` });
  if (status.speed === shownSpeed) return;
  shownSpeed = status.speed;
  // A script may set a speed that the list lacks.
  const value = String(status.speed);
  control("speed").value = value;
  if (control("speed").value !== value) byId("speed").append(element("option", { value, selected: true }, `${value}×`));
});
