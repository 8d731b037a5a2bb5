// An orbit camera, which looks at a target from a distance. In first person, the distance is zero.

import { bodyWidth, dataOf } from "./state.js";
import { add, clamp, cross, distance, dot, mix, normalize, raised, subtract } from "./vector.js";

/** @import { Vec } from "./vector.js" */

export const camera = {
  /** @type {Vec} */
  target: [0, 0, 0],
  distance: 1,
  /** In radians: yaw is anticlockwise from the east, and pitch is up from the horizontal. */
  yaw: Math.PI / 2,
  pitch: -1,
  /** In CSS pixels. */
  width: 1,
  height: 1,
};

/** @returns {{ eye: Vec, forward: Vec, right: Vec, up: Vec, focal: number, near: number }} `focal` is in pixels. */
export function pose() {
  const { yaw, pitch } = camera;
  /** @type {Vec} */
  const forward = [Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch)];
  /** @type {Vec} */
  const right = [Math.sin(yaw), -Math.cos(yaw), 0];
  const focal = camera.height * (camera.distance === 0 ? 0.68 : 1.2);
  const near = Math.max(0.08 * bodyWidth(), camera.distance / 100);
  return { eye: add(camera.target, forward, -camera.distance), forward, right, up: cross(right, forward), focal, near };
}

/** The matrix from eye-relative positions to clip space, with no far plane. @returns {number[]} */
export function matrix() {
  const { forward, right, up, focal, near } = pose();
  const x = (2 * focal) / camera.width;
  const y = (2 * focal) / camera.height;
  const columns = [0, 1, 2].flatMap((axis) => [right[axis] * x, up[axis] * y, forward[axis], forward[axis]]);
  return [...columns, 0, 0, -2 * near, 0];
}

/** A point's pixels from the top left, and its depth. Undefined behind the eye. @type {(pos: Vec, from?: ReturnType<typeof pose>) => Vec | undefined} */
export function project(pos, { eye, forward, right, up, focal, near } = pose()) {
  const offset = subtract(pos, eye);
  const depth = dot(offset, forward);
  if (depth < near) return undefined;
  return [
    camera.width / 2 + (dot(offset, right) * focal) / depth,
    camera.height / 2 - (dot(offset, up) * focal) / depth,
    depth,
  ];
}

/** The direction from the eye through a pixel. @type {(x: number, y: number) => Vec} */
export function rayThrough(x, y) {
  const { forward, right, up, focal } = pose();
  return normalize(add(add(forward, right, (x - camera.width / 2) / focal), up, (camera.height / 2 - y) / focal));
}

/** @type {(yaw: number, pitch: number) => void} */
export function turn(yaw, pitch) {
  camera.yaw += yaw;
  camera.pitch = clamp(camera.pitch + pitch, -Math.PI / 2, 1.5);
}

export function showLevel() {
  const level = dataOf("level");
  if (!level) return;
  const [low, high] = level.initial_view;
  const [width, depth] = subtract(high, low).map(Math.abs);
  const narrowness = camera.height / camera.width;
  const span = level.flat
    ? Math.max(depth, width * narrowness) * 1.1
    : distance(low, high) * Math.max(0.85, 1.05 * narrowness);
  Object.assign(camera, {
    target: raised(mix(low, high, 0.5), level.flat ? 0 : -0.06 * span),
    distance: 1.2 * Math.max(span, level.size),
    yaw: level.flat ? Math.PI / 2 : Math.PI / 2 + 0.35,
    pitch: level.flat ? -Math.PI / 2 : -0.95,
  });
}

/** Looks down at a spot, from near by. @type {(pos: Vec) => void} */
export function showSpot(pos) {
  camera.target = pos;
  camera.distance = 30 * bodyWidth();
  camera.pitch = Math.min(camera.pitch, -0.8);
}
