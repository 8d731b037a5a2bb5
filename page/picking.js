// Finds the surface, waypoint or bot under the pointer.

import { pose, project, rayThrough } from "./camera.js";
import { botsIn } from "./messages.js";
import { bodyWidth, dataOf, state } from "./state.js";
import { add, cross, distance, dot, normalize, raised, subtract } from "./vector.js";

/** @import { Vec } from "./vector.js" */
/** @typedef {{ offsetX: number, offsetY: number }} Pointer */

/** In pixels. */
const PICK_RADIUS = 12;
/** How far outside a triangle a ray still hits it, in barycentric coordinates, so that no ray slips between two. */
const EPSILON = 1e-6;
/** The least height of a floor's normal. */
const MIN_FLOOR_NORMAL = 0.7;

/** Water and triggers are clicked through, but a grate is a floor. @type {(part: import("./messages.js").Part) => boolean} */
const isClickable = ({ style, name }) =>
  (["solid", "one_sided", "lid"].includes(style) || name === "see-through") && !state.hidden.has(name);

/** The first surface on a ray that has not been sliced or culled away. @type {(eye: Vec, direction: Vec) => { range: number, normal: Vec } | undefined} */
function raycast(eye, direction) {
  const hits = [state.latest.get("level"), state.latest.get("section")].flatMap(
    (message) => (message && raycastMessage(message, eye, direction)) ?? [],
  );
  return hits.sort((a, b) => a.range - b.range)[0];
}

/** @type {(message: import("./messages.js").Message, eye: Vec, direction: Vec) => { range: number, normal: Vec } | undefined} */
function raycastMessage({ body, parts }, eye, direction) {
  /** @type {(index: number) => Vec} */
  const corner = (index) => [body[3 * index], body[3 * index + 1], body[3 * index + 2]];
  let best;
  for (const { style, first, count } of parts.filter(isClickable)) {
    for (let index = first; index < first + count; index += 3) {
      const start = corner(index);
      const u = subtract(corner(index + 1), start);
      const v = subtract(corner(index + 2), start);
      const toEye = subtract(eye, start);
      const normal = cross(u, v);
      const swept = cross(toEye, direction);
      const facing = -dot(normal, direction);
      const a = dot(v, swept) / facing;
      const b = -dot(u, swept) / facing;
      const range = dot(toEye, normal) / facing;
      const isHit = a >= -EPSILON && b >= -EPSILON && a + b <= 1 + EPSILON && range > 0;
      if (
        isHit &&
        range < (best?.range ?? Infinity) &&
        (facing > 0 || style !== "one_sided") &&
        (style !== "translucent" || Math.abs(normalize(normal)[2]) > MIN_FLOOR_NORMAL) &&
        (style === "lid" || eye[2] + direction[2] * range <= state.slice)
      ) {
        best = { range, normal: normalize(add([0, 0, 0], normal, Math.sign(facing))) };
      }
    }
  }
  return best;
}

/** The point of the level under the pointer, moved a little way out from any wall. @type {(pointer: Pointer) => Vec | undefined} */
export function pointUnder({ offsetX, offsetY }) {
  const { eye } = pose();
  const direction = rayThrough(offsetX, offsetY);
  const hit = raycast(eye, direction);
  return (
    hit && add(add(eye, direction, hit.range), hit.normal, hit.normal[2] > MIN_FLOOR_NORMAL ? 0 : 0.6 * bodyWidth())
  );
}

/**
 * @template {{ pos: Vec, radius?: number, height?: number }} Thing
 * @param {Iterable<Thing>} things
 * @param {Pointer} pointer
 * @returns {Thing | undefined}
 */
function nearest(things, { offsetX, offsetY }) {
  const from = pose();
  const near = [];
  for (const thing of things) {
    const center = raised(thing.pos, (thing.height ?? 0) / 2);
    const at = thing.pos[2] <= state.slice && project(center, from);
    if (!at) continue;
    const gap = Math.hypot(at[0] - offsetX, at[1] - offsetY);
    if (gap <= Math.max(PICK_RADIUS, (Math.max(thing.radius ?? 0, (thing.height ?? 0) / 2) * from.focal) / at[2]))
      near.push({ thing, center, gap });
  }
  /** @type {(pos: Vec) => boolean} */
  const isVisible = (pos) =>
    (raycast(from.eye, normalize(subtract(pos, from.eye)))?.range ?? Infinity) >
    distance(pos, from.eye) - 1.5 * bodyWidth();
  return near
    .sort((a, b) => a.gap - b.gap)
    .slice(0, 6)
    .find(({ center }) => isVisible(center))?.thing;
}

/** @param {Pointer} pointer */
export const waypointUnder = (pointer) => nearest(dataOf("graph")?.waypoints ?? [], pointer);

/** @param {Pointer} pointer */
export function botUnder(pointer) {
  const frame = state.latest.get("frame");
  return frame && nearest(botsIn(frame), pointer);
}
