// The clock, the history and the file.

import { ask } from "./connection.js";
import { byId, control, element, setText } from "./dom.js";
import { BOT_STRIDE } from "./messages.js";
import { facts, on, state } from "./state.js";

export const actions = {
  pause: () => ask({ pause: !facts("status")?.paused }),
  step: () => ask("step"),
  undo: () => ask({ edit: "undo" }),
  redo: () => ask({ edit: "redo" }),
  save: () => ask("save"),
};

/** @type {number | undefined} */
let shownSpeed;

for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
byId("speed").onchange = () => ask({ speed: Number(control("speed").value) });

on(["status", "graph"], () => {
  const [status, graph, level] = [facts("status"), facts("graph"), facts("level")];
  if (!status || !graph || !level) return;
  const bots = (state.latest.get("frame")?.body.length ?? 0) / BOT_STRIDE;
  document.title = `${status.unsaved ? "• " : ""}${level.title} – Waypost`;
  setText("title", level.title);
  setText("time", `${status.time.toFixed(2)} s`);
  const closed = graph.closed > 0 ? ` · closed ${graph.closed}` : "";
  setText("counts", `waypoints ${graph.waypoints.length} · links ${graph.links}${closed} · bots ${bots}`);
  setText("pause", status.paused ? "Resume" : "Pause");
  Object.assign(byId("save"), { className: status.unsaved ? "wanted" : "", title: `To ${status.file} (Ctrl+S)` });
  if (shownSpeed === (shownSpeed = status.speed)) return;
  // A script may set any speed.
  const value = String(status.speed);
  if ((control("speed").value = value) !== control("speed").value)
    byId("speed").append(element("option", { value, selected: true }, `${value}×`));
});
