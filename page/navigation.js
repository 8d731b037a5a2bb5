// Pointer input, and the camera controls of edit mode and debug mode.

import { camera, pose, rayThrough, turn } from "./camera.js";
import { byId } from "./dom.js";
import { axis, bodyWidth, dataOf, isReplay, state } from "./state.js";
import { add, clamp, distance, dot, raised, subtract } from "./vector.js";

/** @import { Drag, Mode } from "./state.js" */

/** Pixels that the pointer may move in a click. */
const MAX_CLICK_MOVE = 4;
const RADIANS_PER_PIXEL = 0.005;
/** Below this pitch, flying ahead goes up the screen instead of into the floor. */
const OVERHEAD_PITCH = -1.4;

/** @type {{ start: MouseEvent, drag: Drag, hasMoved: boolean } | undefined} */
let press;

/** Where the pointer last was over the scene. */
export const pointer = { offsetX: 0, offsetY: 0 };

/** @returns {[string, string][]} */
export function cameraKeys() {
  /** @type {[string, string][]} */
  const drags = dataOf("level")?.flat
    ? [
        ["Drag", "pan"],
        ["Right drag", "tilt"],
      ]
    : [
        ["Drag", "orbit"],
        ["Right drag", "look"],
        ["Shift drag", "pan"],
        ["[ ]", "slice"],
      ];
  /** @type {[string, string][]} */
  const walking = isReplay() ? [] : [["G", "walk from the pointer"]];
  return [...drags, ["WASD QE", "fly"], ["Wheel", "zoom"], ["H", "whole level"], ...walking];
}

/** @type {(seconds: number) => void} */
export function fly(seconds) {
  const { forward, right, up } = pose();
  const moves = [axis(["KeyW"], ["KeyS"]), axis(["KeyD"], ["KeyA"]), axis(["KeyE"], ["KeyQ"])];
  const step = seconds * Math.max(0.6 * camera.distance, 10 * bodyWidth());
  const ahead = camera.pitch < OVERHEAD_PITCH ? up : forward;
  camera.target = add(camera.target, ahead, moves[0] * step);
  camera.target = add(camera.target, right, moves[1] * step);
  camera.target = raised(camera.target, moves[2] * step);
  state.needsRedraw ||= moves.some(Boolean);
}

/** @type {(start: MouseEvent) => Drag} */
function cameraDrag(start) {
  const isFlat = dataOf("level")?.flat;
  let last = start;
  return {
    move(event) {
      const x = event.clientX - last.clientX;
      const y = event.clientY - last.clientY;
      const { eye, right, up, focal } = pose();
      last = event;
      if (start.shiftKey || start.button === 1 || (isFlat && start.button === 0)) {
        camera.target = add(camera.target, right, (-x * camera.distance) / focal);
        camera.target = add(camera.target, up, (y * camera.distance) / focal);
      } else {
        turn(-x * RADIANS_PER_PIXEL, -y * RADIANS_PER_PIXEL);
        if (start.button === 2 && !isFlat) camera.target = add(eye, pose().forward, camera.distance);
      }
    },
  };
}

/** Zooms about the point under the pointer. @type {(event: WheelEvent) => void} */
function zoom(event) {
  event.preventDefault();
  const level = dataOf("level");
  if (!level || camera.distance === 0) return;
  const { eye, forward } = pose();
  const direction = rayThrough(event.offsetX, event.offsetY);
  const wanted = camera.distance * Math.exp(clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) * 0.0015);
  const factor = clamp(wanted, 3 * level.size, 5 * distance(...level.bounds) + 50 * level.size) / camera.distance;
  const anchor = add(eye, direction, camera.distance / dot(direction, forward));
  camera.target = add(anchor, subtract(camera.target, anchor), factor);
  camera.distance *= factor;
  state.needsRedraw = true;
}

/** Ends a drag with nothing done. False if there is none. */
export function cancelDrag() {
  const wasPressed = press !== undefined;
  press?.drag.cancel?.();
  press = undefined;
  state.needsRedraw = true;
  return wasPressed;
}

/** @type {(mode: () => Mode) => void} */
export function listenToPointer(mode) {
  const scene = byId("scene");

  scene.onpointerdown = (start) => {
    if (document.pointerLockElement) return;
    scene.setPointerCapture(start.pointerId);
    press = { start, drag: (start.button === 0 && mode().grab?.(start)) || cameraDrag(start), hasMoved: false };
  };
  scene.onpointermove = (event) => {
    Object.assign(pointer, { offsetX: event.offsetX, offsetY: event.offsetY });
    if (!press) return;
    press.hasMoved ||=
      Math.hypot(event.clientX - press.start.clientX, event.clientY - press.start.clientY) > MAX_CLICK_MOVE;
    if (press.hasMoved) press.drag.move(event);
    state.needsRedraw = true;
  };
  scene.onpointerup = (event) => {
    if (press?.hasMoved) press.drag.drop?.();
    else if (press && event.button === 0) mode().click?.(event);
    press = undefined;
    state.needsRedraw = true;
  };
  scene.onpointercancel = cancelDrag;
  scene.ondblclick = (event) => mode().doubleClick?.(event);
  scene.oncontextmenu = (event) => event.preventDefault();
  scene.addEventListener("wheel", zoom, { passive: false });
}
