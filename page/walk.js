// Walking the level on the class's own body, and recording that.

import { camera, showSpot, turn } from "./camera.js";
import { ask, tell } from "./connection.js";
import { byId, control, percent, setText } from "./dom.js";
import { positionOf } from "./messages.js";
import { axis, facts, on, state } from "./state.js";
import { add, distance, mix, raised, unit } from "./vector.js";

/** Radians: to a pixel of the mouse, and to a second of an arrow key. */
const SENSITIVITY = 0.0025;
const TURNING = 2.2;

let lastSent = "";

const record = () => ask({ walk: facts("status")?.recording === "on" ? "pause" : "record" });
const stop = () => ask({ walk: "stop" }, "Linking and pruning…");

function steer() {
  if (state.mode !== "walk") return;
  const isFlat = facts("level")?.flat;
  const ahead = axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]);
  const aside = isFlat ? axis(["KeyD", "ArrowRight"], ["KeyA", "ArrowLeft"]) : axis(["KeyD"], ["KeyA"]);
  const [cos, sin] = [Math.cos(camera.yaw), Math.sin(camera.yaw)];
  const share = axis(["ShiftLeft", "ShiftRight"], []) ? 0.35 : 1;
  const direction = add([0, 0, 0], unit([cos * ahead + sin * aside, sin * ahead - cos * aside, 0]), share);
  const rise = isFlat ? 0 : axis(["Space"], ["KeyC"]) || ahead * Math.sin(camera.pitch);
  const request = { walk: { steer: { direction, rise, jump: state.held.has("Space") } } };
  if (JSON.stringify(request) !== lastSent) tell(request);
  lastSent = JSON.stringify(request);
}

/** @type {import("./state.js").Mode} */
export const walk = {
  keys() {
    /** @type {[string, string][]} */
    const body = [
      ["Click", "look with the mouse"],
      ["← →", "turn"],
      ["Space", "jump, climb"],
      ["C", "dive"],
    ];
    return [
      ["WASD", "move"],
      ["Shift", "slowly"],
      ...(facts("level")?.flat ? [] : body),
      ["R", "record, pause"],
      ["M", "mark a waypoint"],
      ["T", "stop and save"],
    ];
  },
  enter() {
    const level = facts("level");
    if (level?.flat)
      Object.assign(camera, { distance: Math.min(camera.distance, 80 * level.size), pitch: -Math.PI / 2 });
    else Object.assign(camera, { distance: 0, pitch: -0.15 });
    ask({ walk: { enter: null } });
  },
  leave() {
    document.exitPointerLock();
    tell({ walk: { steer: { direction: [0, 0, 0], rise: 0, jump: false } } });
    ask({ walk: "leave" });
    lastSent = "";
    if (camera.distance === 0) showSpot(camera.target);
  },
  frame(seconds) {
    const [level, feet] = [facts("level"), positionOf(state.latest.get("frame"), facts("frame")?.walker)];
    const turning = level?.flat ? 0 : axis(["ArrowLeft"], ["ArrowRight"]);
    turn(turning * TURNING * seconds, 0);
    steer();
    if (!level || !feet) return;
    const eye = raised(feet, level.flat ? 0 : level.eye);
    const gap = distance(camera.target, eye);
    // The eye lags a little, which smooths out steps and uneven frames.
    camera.target = gap > 6 * level.size ? eye : mix(camera.target, eye, 1 - Math.exp(-30 * seconds));
    state.isStale ||= turning !== 0 || gap > level.size / 1000;
  },
  key({ code }) {
    if (code === "KeyR") record();
    if (code === "KeyT") stop();
    if (code === "KeyM") ask({ walk: "mark" });
  },
  click() {
    // A browser may refuse; a drag turns the head all the same.
    if (!facts("level")?.flat)
      byId("scene")
        .requestPointerLock()
        ?.catch(() => {});
  },
};

addEventListener("mousemove", ({ movementX, movementY }) => {
  if (!document.pointerLockElement) return;
  turn(-movementX * SENSITIVITY, -movementY * SENSITIVITY);
  state.isStale = true;
});
byId("record").onclick = record;
byId("stop").onclick = stop;
byId("save-walk").onclick = () => ask({ walk: "save_walk" });

on(["keys"], steer);
on(["connection"], () => (lastSent = ""));
on(["status", "uncovered"], () => {
  const [recording, coverage] = [facts("status")?.recording ?? "off", facts("uncovered")?.coverage];
  setText("record", { off: "Record", on: "Pause", paused: "Resume" }[recording]);
  control("stop").disabled = byId("badge").hidden = recording === "off";
  setText("badge", recording === "on" ? "● Recording" : "❚❚ Recording paused");
  setText("coverage", coverage === undefined ? "" : `${percent(coverage)} of the floor is covered.`);
  const where = facts("status")?.walker;
  setText("whereabouts", where ? `You are at ${where}.` : "There is no walker. Press 1 for one.");
});
