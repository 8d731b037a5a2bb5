// An eye that looks at a target from a distance. In the first person, the distance is zero.

import { facts } from "./state.js";
import { add, clamp, cross, distance, dot, minus, mix, raised, unit } from "./vector.js";

/** @import { Vec } from "./vector.js" */

export const camera = {
  /** @type {Vec} */
  target: [0, 0, 0],
  distance: 1,
  /** In radians: anticlockwise from the east, and up from the level. */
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
  const near = Math.max(0.08 * (facts("level")?.size ?? 1), camera.distance / 100);
  return { eye: add(camera.target, forward, -camera.distance), forward, right, up: cross(right, forward), focal, near };
}

/** From a point that is relative to the eye, to clip space. It has no far plane. @returns {number[]} */
export function matrix() {
  const { forward, right, up, focal, near } = pose();
  const [x, y] = [(2 * focal) / camera.width, (2 * focal) / camera.height];
  return [
    ...[0, 1, 2].flatMap((axis) => [right[axis] * x, up[axis] * y, forward[axis], forward[axis]]),
    0,
    0,
    -2 * near,
    0,
  ];
}

/** Pixels from the top left, and the depth. None behind the eye. @type {(pos: Vec, from?: ReturnType<typeof pose>) => Vec | undefined} */
export function project(pos, { eye, forward, right, up, focal, near } = pose()) {
  const offset = minus(pos, eye);
  const depth = dot(offset, forward);
  if (depth < near) return undefined;
  return [
    camera.width / 2 + (dot(offset, right) * focal) / depth,
    camera.height / 2 - (dot(offset, up) * focal) / depth,
    depth,
  ];
}

/** The way from the eye through a pixel. @type {(x: number, y: number) => Vec} */
export function rayThrough(x, y) {
  const { forward, right, up, focal } = pose();
  return unit(add(add(forward, right, (x - camera.width / 2) / focal), up, (camera.height / 2 - y) / focal));
}

/** @type {(yaw: number, pitch: number) => void} */
export function turn(yaw, pitch) {
  camera.yaw += yaw;
  camera.pitch = clamp(camera.pitch + pitch, -Math.PI / 2, 1.5);
}

export function showLevel() {
  const level = facts("level");
  if (!level) return;
  const [low, high] = level.interest;
  const [width, depth] = minus(high, low).map(Math.abs);
  const span = level.flat ? Math.max(depth, (width * camera.height) / camera.width) * 1.1 : distance(low, high) * 0.85;
  const [yaw, pitch] = level.flat ? [Math.PI / 2, -Math.PI / 2] : [Math.PI / 2 + 0.35, -0.95];
  Object.assign(camera, {
    target: raised(mix(low, high, 0.5), level.flat ? 0 : -0.06 * span),
    distance: 1.2 * Math.max(span, level.size),
    yaw,
    pitch,
  });
}

/** Looks down at a spot, from near by. @type {(pos: Vec) => void} */
export function showSpot(pos) {
  Object.assign(camera, {
    target: pos,
    distance: 30 * (facts("level")?.size ?? 1),
    pitch: Math.min(camera.pitch, -0.8),
  });
}
