// The server's latest message on each topic, and this tab's own state.

/** @import { TopicData, Message } from "./messages.js" */
/** @import { Vec } from "./vector.js" */

/**
 * @typedef {object} Mode
 * @property {() => [string, string][]} keys The key hints to show on screen.
 * @property {() => void} [enter]
 * @property {() => void} [leave]
 * @property {(seconds: number) => void} [frame]
 * @property {(event: KeyboardEvent) => void} [key]
 * @property {(event: MouseEvent) => void} [click]
 * @property {(event: MouseEvent) => void} [doubleClick]
 * @property {(event: MouseEvent) => Drag | undefined} [grab] Starts a drag. If it returns none, the drag moves the camera.
 *
 * @typedef {{ move: (event: MouseEvent) => void, drop?: () => void, cancel?: () => void }} Drag
 */

const PRESENT_ONLY = ["route", "costs", "findings", "blocked", "arrows"];

export const state = {
  /** @type {Map<string, Message>} */
  latest: new Map(),
  /** @type {"walk" | "edit" | "debug"} */
  mode: "edit",
  /** @type {"bots" | "problems" | "route"} What debug mode's panel shows. */
  pane: "bots",
  /** @type {number | null} The time in the trace that is shown, unless the present is. */
  time: null,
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
  needsRedraw: true,
};

/** @type {Map<string, (() => void)[]>} */
const listeners = new Map();

/** @type {<Name extends keyof TopicData>(name: Name) => TopicData[Name] | undefined} */
export const dataOf = (name) => state.latest.get(name)?.data ?? undefined;

/** The class's body width, or 1 until the level arrives. */
export const bodyWidth = () => dataOf("level")?.size ?? 1;

export const isReplay = () => dataOf("level")?.kind === "replay";

/** The messages to draw. Some would be untrue of the past. */
export const drawnMessages = () =>
  [...state.latest.values()].filter(({ name }) => state.time === null || !PRESENT_ONLY.includes(name));

/** @type {(names: string[], listener: () => void) => void} */
export function on(names, listener) {
  for (const name of names) listeners.set(name, [...(listeners.get(name) ?? []), listener]);
}

/** Calls the listeners of a topic that has a new message, or of a change in this tab. @type {(name: string) => void} */
export function changed(name) {
  state.needsRedraw ||= !["status", "log", "timeline"].includes(name);
  for (const listener of listeners.get(name) ?? []) listener();
}

/** @type {(pane: typeof state.pane) => void} */
export function showPane(pane) {
  state.pane = pane;
  changed("pane");
}

/** An input axis: 1, -1 or 0, by which keys are down. @type {(positive: string[], negative: string[]) => number} */
export function axis(positive, negative) {
  const isHeld = (/** @type {string} */ code) => state.held.has(code);
  return Number(positive.some(isHeld)) - Number(negative.some(isHeld));
}
