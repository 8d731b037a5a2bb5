// What is under the pointer, of all that is drawn.

import { pose, project, rayThrough } from "./camera.js";
import { botsIn } from "./messages.js";
import { facts, state } from "./state.js";
import { add, cross, distance, dot, minus, raised, unit } from "./vector.js";

/** @import { Vec } from "./vector.js" */
/** @typedef {{ offsetX: number, offsetY: number }} Pointer */

/** In pixels. */
const REACH = 12;

/** Water and triggers are clicked through, but a grate is a floor. @type {(part: import("./messages.js").Part) => boolean} */
const isFooting = ({ style, name }) =>
  (style === "solid" || style === "facade" || name === "see-through") && !state.hidden.has(name);

/** The first surface on a ray that has not been sliced or culled away. @type {(eye: Vec, way: Vec) => { range: number, normal: Vec } | undefined} */
function cast(eye, way) {
  const { body, parts } = state.latest.get("level") ?? { body: [], parts: [] };
  /** @type {(index: number) => Vec} */
  const corner = (index) => [body[3 * index], body[3 * index + 1], body[3 * index + 2]];
  let best;
  for (const { style, first, count } of parts.filter(isFooting)) {
    for (let index = first; index < first + count; index += 3) {
      const start = corner(index);
      const [u, v, back] = [minus(corner(index + 1), start), minus(corner(index + 2), start), minus(eye, start)];
      const [normal, swept] = [cross(u, v), cross(back, way)];
      const facing = -dot(normal, way);
      const [a, b, range] = [dot(v, swept) / facing, -dot(u, swept) / facing, dot(back, normal) / facing];
      const isHit = a >= -1e-6 && b >= -1e-6 && a + b <= 1 + 1e-6 && range > 0 && range < (best?.range ?? Infinity);
      if (
        isHit &&
        (facing > 0 || style !== "facade") &&
        (style !== "veil" || Math.abs(unit(normal)[2]) > 0.7) &&
        eye[2] + way[2] * range <= state.slice
      ) {
        best = { range, normal: unit(add([0, 0, 0], normal, Math.sign(facing))) };
      }
    }
  }
  return best;
}

/** A point on the level, a little way out from any wall. @type {(pointer: Pointer) => Vec | undefined} */
export function pointUnder({ offsetX, offsetY }) {
  const [{ eye }, way] = [pose(), rayThrough(offsetX, offsetY)];
  const hit = cast(eye, way);
  return hit && add(add(eye, way, hit.range), hit.normal, hit.normal[2] > 0.7 ? 0 : 0.6 * (facts("level")?.size ?? 1));
}

/**
 * @template {{ pos: Vec, radius?: number, height?: number }} Thing
 * @param {Iterable<Thing>} things
 * @param {Pointer} pointer
 * @returns {Thing | undefined}
 */
function nearest(things, { offsetX, offsetY }) {
  const [from, size] = [pose(), facts("level")?.size ?? 1];
  const near = [];
  for (const thing of things) {
    const middle = raised(thing.pos, (thing.height ?? 0) / 2);
    const at = thing.pos[2] <= state.slice && project(middle, from);
    if (!at) continue;
    const gap = Math.hypot(at[0] - offsetX, at[1] - offsetY);
    if (gap <= Math.max(REACH, (Math.max(thing.radius ?? 0, (thing.height ?? 0) / 2) * from.focal) / at[2]))
      near.push({ thing, middle, gap });
  }
  /** @type {(pos: Vec) => boolean} */
  const isSeen = (pos) =>
    (cast(from.eye, unit(minus(pos, from.eye)))?.range ?? Infinity) > distance(pos, from.eye) - 1.5 * size;
  return near
    .sort((a, b) => a.gap - b.gap)
    .slice(0, 6)
    .find(({ middle }) => isSeen(middle))?.thing;
}

/** @param {Pointer} pointer */
export const waypointUnder = (pointer) => nearest(facts("graph")?.waypoints ?? [], pointer);

/** @param {Pointer} pointer */
export function botUnder(pointer) {
  const frame = state.latest.get("frame");
  return frame && nearest(botsIn(frame), pointer);
}
