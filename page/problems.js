// What went wrong: the list of problems, and going from one to the next.

import { follow } from "./bots.js";
import { showSpot } from "./camera.js";
import { byId, control, element, setText, toast } from "./dom.js";
import { sliceAbove } from "./layers.js";
import { dataOf, on, state } from "./state.js";
import { shownTime, stopAt } from "./timeline.js";

/** @import { ProblemGroup, Stop } from "./messages.js" */

const SERIOUS_KINDS = ["error", "stuck", "no_route"];

let listKey = "";

/** @type {(group: ProblemGroup, stop: Stop) => void} */
function goTo({ headline }, { time, bot, pos }) {
  stopAt(time);
  if (bot !== null) follow(bot);
  if (pos) {
    showSpot(pos);
    sliceAbove(pos);
  }
  toast(`At ${time.toFixed(2)} s: ${headline}`);
}

/** Goes to the next problem, or with -1 to the one before. From the present, either is the latest. @type {(direction: number) => void} */
export function goToProblem(direction) {
  const way = state.time === null ? -1 : direction;
  const now = state.time ?? Infinity;
  const stops = (dataOf("timeline")?.groups ?? []).flatMap((group) => group.stops.map((stop) => ({ group, stop })));
  const ahead = stops.filter(({ stop }) => way * (stop.time - now) > 0);
  const [next] = ahead.sort((a, b) => way * (a.stop.time - b.stop.time));
  if (next) goTo(next.group, next.stop);
  else toast(`There is no problem ${way > 0 ? "after" : "before"} ${shownTime().toFixed(2)} s.`);
}

byId("previous-problem").onclick = () => goToProblem(-1);
byId("next-problem").onclick = () => goToProblem(1);

on(["timeline"], () => {
  const { groups = [], count = 0 } = dataOf("timeline") ?? {};
  control("previous-problem").disabled = control("next-problem").disabled = count === 0;
  setText("show-problems", count > 0 ? `Problems (${count})` : "Problems");
  const key = JSON.stringify(groups);
  if (key === listKey) return;
  listKey = key;
  const rows = groups.map((group) => {
    // A second click goes on to the next time that it happened.
    const onclick = () =>
      goTo(group, group.stops.find(({ time }) => time > (state.time ?? Infinity)) ?? group.stops[0]);
    const className = SERIOUS_KINDS.includes(group.kind) ? "error" : "warning";
    const particulars = element("div", { className: "faint" }, group.particulars);
    return element("button", { onclick }, element("span", { className }, group.headline), particulars);
  });
  const more = count > groups.length ? `There are ${count - groups.length} more, which waypost replay lists.` : "";
  byId("pane-problems").replaceChildren(...rows, count === 0 ? "Nothing has gone wrong." : more);
});
