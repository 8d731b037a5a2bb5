// Debug mode: routes, bots and problems, now or in the past.

import { follow, trackFollowed } from "./bots.js";
import { byId, toast } from "./dom.js";
import { cameraKeys, fly } from "./navigation.js";
import { botUnder, pointUnder } from "./picking.js";
import { goToProblem } from "./problems.js";
import { addPoint, clearRoute, forgetStart } from "./route.js";
import { isReplay, on, showPane, state } from "./state.js";
import { play, stopAt, togglePlay } from "./timeline.js";

const PANES = /** @type {const} */ (["bots", "problems", "route"]);

/** @type {[string, string][]} */
const ROUTE_KEYS = [
  ["Click two points", "route"],
  ["Shift click", "why not here?"],
];

/** @type {import("./state.js").Mode} */
export const debug = {
  keys: () => [
    ...(isReplay() ? [] : ROUTE_KEYS),
    ["Click a bot", "follow"],
    ["Esc", isReplay() ? "stop following" : "stop following, then clear"],
    [", .", "step"],
    ["N B", "problems"],
    ...cameraKeys(),
  ],
  leave() {
    follow(null);
    forgetStart();
    stopAt(null);
  },
  frame(seconds) {
    play(seconds);
    if (!trackFollowed(seconds)) fly(seconds);
  },
  key({ code }) {
    if (code === "KeyN") goToProblem(1);
    if (code === "KeyB") goToProblem(-1);
    if (code === "Space") togglePlay();
    if (code === "End") stopAt(null);
    if (code !== "Escape") return;
    if (state.followed !== null) follow(null);
    else if (!forgetStart() && state.time === null) clearRoute();
  },
  click(event) {
    const bot = !event.shiftKey && botUnder(event);
    if (bot) return follow(bot.id);
    const pos = pointUnder(event);
    if (!pos || isReplay()) return;
    if (state.time !== null) return toast("Routes are found in the present. Press Live first.");
    follow(null);
    addPoint(pos, event.shiftKey);
  },
};

for (const name of PANES) byId(`show-${name}`).onclick = () => showPane(name);
on(["pane", "level"], () => {
  for (const name of PANES) {
    byId(`show-${name}`).ariaPressed = String(name === state.pane);
    byId(`pane-${name}`).hidden = name !== state.pane;
  }
});
// A page that is opened on a route shows it.
let hasSeenRoute = false;
on(["route"], () => {
  if (!hasSeenRoute && state.latest.get("route")?.data.text) showPane("route");
  hasSeenRoute = true;
});
