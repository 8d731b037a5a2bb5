// Edit mode: editing, generating and checking waypoints.

import { showSpot } from "./camera.js";
import { request } from "./connection.js";
import { byId, control, element, percent, setText } from "./dom.js";
import { sliceAbove } from "./layers.js";
import { cameraKeys, fly } from "./navigation.js";
import { pointUnder, waypointUnder } from "./picking.js";
import { changed, dataOf, on, state } from "./state.js";

/** @type {number | undefined} */
let selectedId;

const selected = () => dataOf("graph")?.waypoints.find(({ id }) => id === selectedId);

/** @type {(id?: number) => void} */
function select(id) {
  selectedId = id;
  changed("selection");
}

/** @type {(ids: (number | undefined)[]) => unknown} */
const unlink = (ids) => request({ edit: { unlink: { ids, one_way: control("one-way").checked } } });

/** @type {(tag: string, present: boolean) => unknown} */
const setTag = (tag, present) => request({ edit: { tag: { id: selectedId, tag, present } } });

function remove() {
  if (selected()) request({ edit: { remove: selectedId } });
}

/** @type {import("./state.js").Mode} */
export const edit = {
  keys: () => [
    ["Double click", "add"],
    ["Drag one", "move"],
    ["Shift click", "link"],
    ["Ctrl click", "unlink"],
    ["Del", "delete"],
    ...cameraKeys(),
  ],
  enter: () => changed("selection"),
  frame: fly,
  key({ code }) {
    if (code === "Delete" || code === "Backspace") remove();
    if (code === "Escape") select();
  },
  click(event) {
    const id = waypointUnder(event)?.id;
    const isOther = id !== undefined && id !== selectedId && selected();
    const one_way = control("one-way").checked;
    const force = control("force").checked;
    if (isOther && event.shiftKey) request({ edit: { link: { ids: [selectedId, id], one_way, force } } });
    else if (isOther && (event.ctrlKey || event.metaKey)) unlink([selectedId, id]);
    else select(id);
  },
  async doubleClick(event) {
    const pos = !waypointUnder(event) && pointUnder(event);
    if (pos) select((await request({ edit: { add: pos } })).id);
  },
  grab(start) {
    const waypoint = start.shiftKey ? undefined : waypointUnder(start);
    if (!waypoint) return undefined;
    let to = waypoint.pos;
    return {
      move(event) {
        to = pointUnder(event) ?? to;
        state.rings = [waypoint.pos, to];
      },
      drop: () => request({ edit: { move: { id: waypoint.id, to } } }).then(() => select(waypoint.id)),
      cancel: () => changed("selection"),
    };
  },
};

byId("remove").onclick = remove;
byId("generate").onclick = () => request("generate");
byId("check").onclick = () => request("check");
byId("tagging").onsubmit = (event) => {
  event.preventDefault();
  if (control("tag").value.trim()) setTag(control("tag").value.trim(), true);
  control("tag").value = "";
};

/** @type {(text: string, title: string, onclick: () => void) => HTMLElement} */
const chip = (text, title, onclick) => element("button", { title, onclick }, `${text} ×`);

on(["selection", "graph"], () => {
  const waypoint = selected();
  if (state.mode === "edit") state.rings = waypoint ? [waypoint.pos] : [];
  byId("selected-tools").hidden = !waypoint;
  setText(
    "selection",
    waypoint ? `${waypoint.id}, at ${waypoint.at}` : "Click one, or double click the floor to add one.",
  );
  byId("links").replaceChildren(
    ...(waypoint?.links ?? []).map(([to, kind, isClosed]) =>
      chip(`${isClosed ? "closed " : ""}${kind} to ${to}`, "Unlink", () => unlink([selectedId, to])),
    ),
  );
  byId("incoming").replaceChildren(
    ...(waypoint?.incoming ?? []).map(([from, kind, isClosed]) =>
      chip(`${isClosed ? "closed " : ""}${kind} from ${from}`, "Unlink", () => unlink([from, selectedId])),
    ),
  );
  byId("tags").replaceChildren(...(waypoint?.tags ?? []).map((tag) => chip(tag, "Untag", () => setTag(tag, false))));
});

on(["findings"], () => {
  const found = dataOf("findings");
  const figures =
    found &&
    `Coverage is ${percent(found.coverage)}, and ${found.trips.arrived} of ${found.trips.total} trips arrived.`;
  setText("verdict", `${figures ?? ""}${found?.stale ? " The graph has changed since." : ""}`);
  const rows = (found?.problems ?? []).map(({ severity, message, pos }) => {
    const onclick = () => {
      showSpot(pos);
      sliceAbove(pos);
      state.rings = [pos];
    };
    return element("button", { onclick }, element("b", { className: severity }, `${severity}: `), message);
  });
  byId("problems").replaceChildren(...rows);
});
