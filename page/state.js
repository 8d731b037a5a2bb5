// What the world last said on each topic, and what this tab has chosen.

/** @import { Facts, Message } from "./messages.js" */
/** @import { Vec } from "./vector.js" */

/**
 * @typedef {object} Mode
 * @property {() => [string, string][]} keys What to show on the screen.
 * @property {() => void} [enter]
 * @property {() => void} [leave]
 * @property {(seconds: number) => void} [frame]
 * @property {(event: KeyboardEvent) => void} [key]
 * @property {(event: MouseEvent) => void} [click]
 * @property {(event: MouseEvent) => void} [doubleClick]
 * @property {(event: MouseEvent) => Drag | undefined} [grab] With none, a drag moves the camera.
 *
 * @typedef {{ move: (event: MouseEvent) => void, drop?: () => void }} Drag
 */

export const state = {
  /** @type {Map<string, Message>} */
  latest: new Map(),
  /** @type {"walk" | "edit" | "debug"} */
  mode: "edit",
  /** The height above which nothing is drawn. */
  slice: Infinity,
  /** @type {Set<string>} Legend entries that are switched off. */
  hidden: new Set(),
  /** @type {number | null} */
  followed: null,
  /** @type {Vec[]} Points to draw a ring round. */
  rings: [],
  /** @type {Set<string>} The codes of the keys that are down. */
  held: new Set(),
  isStale: true,
};

/** @type {Map<string, (() => void)[]>} */
const listeners = new Map();

/** @type {<Name extends keyof Facts>(name: Name) => Facts[Name] | undefined} */
export const facts = (name) => state.latest.get(name)?.facts ?? undefined;

/** @type {(names: string[], listener: () => void) => void} */
export function on(names, listener) {
  for (const name of names) listeners.set(name, [...(listeners.get(name) ?? []), listener]);
}

/** Tells of a message on a topic, or of a change of this tab's own. @type {(name: string) => void} */
export function changed(name) {
  state.isStale ||= name !== "status" && name !== "log";
  listeners.get(name)?.forEach((listener) => listener());
}

/** 1, -1 or 0, by which keys are down. @type {(more: string[], less: string[]) => number} */
export function axis(more, less) {
  const [a, b] = [more, less].map((codes) => Number(codes.some((code) => state.held.has(code))));
  return a - b;
}
