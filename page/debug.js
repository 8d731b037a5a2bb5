// Debug mode: asking for a route, and following a bot.

import { camera } from "./camera.js";
import { request } from "./connection.js";
import { byId, control, element, setText } from "./dom.js";
import { sliceAbove } from "./layers.js";
import { botPosition } from "./messages.js";
import { cameraKeys, fly } from "./navigation.js";
import { botUnder, pointUnder } from "./picking.js";
import { bodyWidth, changed, dataOf, on, state } from "./state.js";
import { distance, mix } from "./vector.js";

/** @type {import("./vector.js").Vec[]} The route's start, its goal and an optional point to pass through. */
let points = [];

const askForRoute = () => request({ route: { points, via: control("via").value || null } });

/** @type {(id: number | null) => void} */
function follow(id) {
  state.followed = id;
  changed("subscriptions");
  changed("followed");
}

/** @type {import("./state.js").Mode} */
export const debug = {
  keys: () => [
    ["Click two points", "route"],
    ["Shift click", "why not here?"],
    ["Click a bot", "follow"],
    ["Esc", "clear"],
    ...cameraKeys(),
  ],
  leave: () => follow(null),
  frame(seconds) {
    const pos = botPosition(state.latest.get("frame"), state.followed);
    if (!pos) return fly(seconds);
    state.needsRedraw ||= distance(camera.target, pos) > camera.distance / 10000;
    camera.target = mix(camera.target, pos, 1 - Math.exp(-6 * seconds));
    state.rings = [pos];
    const isSliceFar = Math.abs(state.slice - pos[2]) > 4 * bodyWidth();
    if (isSliceFar || state.slice < pos[2] + (dataOf("level")?.eye ?? 0)) sliceAbove(pos);
  },
  key({ code }) {
    if (code !== "Escape") return;
    points = [];
    state.rings = [];
    follow(null);
    askForRoute();
  },
  click(event) {
    const bot = botUnder(event);
    if (bot) return follow(bot.id);
    const pos = pointUnder(event);
    if (!pos) return;
    if (event.shiftKey && points.length >= 2) points[2] = pos;
    else points = points.length === 1 ? [points[0], pos] : [pos];
    state.rings = points.length === 1 ? [pos] : [];
    askForRoute();
  },
};

byId("via").onchange = askForRoute;

on(["route"], () => setText("explanation", dataOf("route")?.text ?? "Click where it starts, then where it ends."));

on(["followed", "level"], () => {
  const bot = dataOf("followed");
  setText("bot-name", bot ? [bot.name, bot.team].filter(Boolean).join(", of ") : "Bot");
  setText("bot-text", bot?.text ?? "Click one to follow it.");
  const jobs = (bot?.jobs ?? []).flatMap(({ at, line, waits }) => [
    element("div", {}, `${at} waits ${waits}`),
    element("pre", { hidden: !line }, line ?? ""),
  ]);
  byId("jobs").replaceChildren(...jobs);
});
