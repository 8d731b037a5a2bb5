// Walk mode: steering a body of the class through the level, and recording the walk.

import { camera, showSpot, turn } from "./camera.js";
import { notify, request } from "./connection.js";
import { byId, control, percent, setText } from "./dom.js";
import { botPosition } from "./messages.js";
import { axis, dataOf, on, state } from "./state.js";
import { add, distance, mix, normalize, raised } from "./vector.js";

/** Turning rates, for the mouse and for the arrow keys. */
const RADIANS_PER_PIXEL = 0.0025;
const RADIANS_PER_SECOND = 2.2;

let lastSent = "";

const record = () => request({ walk: dataOf("status")?.recording === "on" ? "pause" : "record" });
const stop = () => request({ walk: "stop" }, "Linking and pruning…");

function steer() {
  if (state.mode !== "walk") return;
  const isFlat = dataOf("level")?.flat;
  const ahead = axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]);
  const aside = isFlat ? axis(["KeyD", "ArrowRight"], ["KeyA", "ArrowLeft"]) : axis(["KeyD"], ["KeyA"]);
  const cos = Math.cos(camera.yaw);
  const sin = Math.sin(camera.yaw);
  const pace = axis(["ShiftLeft", "ShiftRight"], []) ? 0.35 : 1;
  const direction = add([0, 0, 0], normalize([cos * ahead + sin * aside, sin * ahead - cos * aside, 0]), pace);
  const rise = isFlat ? 0 : axis(["Space"], ["KeyC"]) || ahead * Math.sin(camera.pitch);
  const input = { walk: { steer: { direction, rise, jump: state.held.has("Space"), crouch: state.held.has("KeyC") } } };
  if (JSON.stringify(input) !== lastSent) notify(input);
  lastSent = JSON.stringify(input);
}

/** @type {import("./state.js").Mode} */
export const walk = {
  keys() {
    /** @type {[string, string][]} */
    const body = [
      ["Click", "look with the mouse"],
      ["← →", "turn"],
      ["Space", "jump, climb"],
      ["C", "crouch, dive"],
    ];
    return [
      ["WASD", "move"],
      ["Shift", "slowly"],
      ...(dataOf("level")?.flat ? [] : body),
      ["R", "record, pause"],
      ["M", "mark a waypoint"],
      ["T", "stop and save"],
    ];
  },
  enter() {
    const level = dataOf("level");
    if (level?.flat)
      Object.assign(camera, { distance: Math.min(camera.distance, 80 * level.size), pitch: -Math.PI / 2 });
    else Object.assign(camera, { distance: 0, pitch: -0.15 });
    request({ walk: { enter: null } });
  },
  leave() {
    document.exitPointerLock();
    notify({ walk: { steer: { direction: [0, 0, 0], rise: 0, jump: false } } });
    request({ walk: "leave" });
    lastSent = "";
    if (camera.distance === 0) showSpot(camera.target);
  },
  frame(seconds) {
    const level = dataOf("level");
    const feet = botPosition(state.latest.get("frame"), dataOf("frame")?.walker);
    const turning = level?.flat ? 0 : axis(["ArrowLeft"], ["ArrowRight"]);
    turn(turning * RADIANS_PER_SECOND * seconds, 0);
    steer();
    if (!level || !feet) return;
    const eye = raised(feet, level.flat ? 0 : level.eye);
    const gap = distance(camera.target, eye);
    // The eye lags a little, which smooths out steps and uneven frames.
    camera.target = gap > 6 * level.size ? eye : mix(camera.target, eye, 1 - Math.exp(-30 * seconds));
    state.needsRedraw ||= turning !== 0 || gap > level.size / 1000;
  },
  key({ code }) {
    if (code === "KeyR") record();
    if (code === "KeyT") stop();
    if (code === "KeyM") request({ walk: "mark" });
  },
  click() {
    // A browser may refuse the pointer lock; dragging still turns the view.
    if (!dataOf("level")?.flat)
      byId("scene")
        .requestPointerLock()
        ?.catch(() => {});
  },
};

addEventListener("mousemove", ({ movementX, movementY }) => {
  if (!document.pointerLockElement) return;
  turn(-movementX * RADIANS_PER_PIXEL, -movementY * RADIANS_PER_PIXEL);
  state.needsRedraw = true;
});
byId("record").onclick = record;
byId("stop").onclick = stop;
byId("save-walk").onclick = () => request({ walk: "save_walk" });

on(["keys"], steer);
on(["connection"], () => (lastSent = ""));
on(["status", "uncovered"], () => {
  const recording = dataOf("status")?.recording ?? "off";
  const coverage = dataOf("uncovered")?.coverage;
  setText("record", { off: "Record", on: "Pause", paused: "Resume" }[recording]);
  control("stop").disabled = byId("badge").hidden = recording === "off";
  setText("badge", recording === "on" ? "● Recording" : "❚❚ Recording paused");
  setText("coverage", coverage === undefined ? "" : `${percent(coverage)} of the floor is covered.`);
  const where = dataOf("status")?.walker;
  setText("whereabouts", where ? `You are at ${where}.` : "There is no walker. Press 1 for one.");
});
