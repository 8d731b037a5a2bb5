// The server's messages. Each holds the length of a JSON header, the header, and a body of numbers.

/** @import { Vec } from "./vector.js" */

/**
 * @typedef {keyof TopicData | "obstructions" | "costs" | "blocked" | "sight" | "marks" | "navmesh" | "navcells" | "zones" | "pov" | "arrows" | "portals" | "reload"} TopicName
 * @typedef {string | Record<string, number>} Topic
 * @typedef {{ style: string, name: string, color: string, mover: number | null, first: number, count: number }} Part
 * @typedef {{ pos: Vec, text: string, color: string }} Label
 * @typedef {{ name: TopicName, topic: Topic, number?: number, data: any, parts: Part[], labels: Label[], body: Float32Array }} Message
 * @typedef {{ error?: string, text?: string, id?: number, unfinished?: boolean, names?: string[] }} Answer
 * @typedef {[other: number, kind: string, isClosed: boolean]} Link
 * @typedef {{ id: number, pos: Vec, at: string, tags: string[], links: Link[], incoming: Link[] }} Waypoint
 * @typedef {{ number: number, tone: string, text: string }} Line
 * @typedef {{ severity: string, message: string, pos: Vec }} Problem
 * @typedef {{ time: number, bot: number | null, pos: Vec | null }} Stop
 * @typedef {{ kind: string, headline: string, particulars: string, stops: Stop[] }} ProblemGroup
 * @typedef {{ time: number, text: string, at: string | null, source: string | null }} HistoryEntry
 */

/**
 * @typedef {object} Level
 * @property {string} title
 * @property {[Vec, Vec]} bounds
 * @property {[Vec, Vec]} initial_view The box that the camera shows first.
 * @property {number | null} slice A slice height that hides the level's roofs.
 * @property {number} ground The height, in the level's coordinates, of the page's zero.
 * @property {boolean} flat
 * @property {string} class
 * @property {string[]} classes
 * @property {number} size The body's width.
 * @property {number} eye
 * @property {boolean} forRecording
 * @property {"own" | "attached" | "replay"} kind
 */

/**
 * @typedef {object} TopicData The JSON data of each topic.
 * @property {Level} level
 * @property {{ time: number, paused: boolean, speed: number, answering: boolean, queued: string[], trace: { start: number, end: number, levelTime: number | null }, file: string, unsaved: boolean, draftFailure: string | null, orphanDrafts: string[], jobs: { task: string, share: number, seconds: number }[], outcomes: { count: number, answer: Answer }, recording: "off" | "on" | "paused", walker: string | null }} status
 * @property {{ lines: Line[], notices: Line[] }} log
 * @property {{ waypoints: Waypoint[], links: number, closed: number, lastId: number }} graph
 * @property {{ scale: number, walker: number | null, movers: (number[] | null)[] }} frame
 * @property {{ class: string, classIndex: number, via: string | null, text?: string, whyNot?: string | null }} route
 * @property {{ coverage?: number }} uncovered
 * @property {{ coverage: number, trips: { total: number, arrived: number }, problems: Problem[], stale: boolean }} findings
 * @property {{ name: string, team: string | null, text: string, jobs: { text: string, line: string | null }[], history?: HistoryEntry[], statuses?: [time: number, status: string][] }} followed
 * @property {{ bots: { id: number, name: string, team: string | null, status: string, color: string }[], count: number }} roster
 * @property {{ groups: ProblemGroup[], count: number }} timeline
 * @property {{ height: number }} section
 */

/** The 32-bit words per bot in a frame's body. */
export const BOT_STRIDE = 6;

/** @param {Topic} topic */
export const topicName = (topic) =>
  /** @type {TopicName} */ (typeof topic === "string" ? topic : Object.keys(topic)[0]);

/** @type {(bytes: ArrayBuffer) => Message} */
export function decode(bytes) {
  const length = new DataView(bytes).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  /** @type {Message} */
  const message = {
    parts: [],
    labels: [],
    ...header,
    name: topicName(header.topic),
    body: new Float32Array(bytes, 4 + length),
  };
  let first = 0;
  for (const part of message.parts) {
    part.first = first;
    first += part.count;
  }
  return message;
}

/** @type {(frame: Message) => Generator<{ id: number, pos: Vec, radius: number, height: number }>} */
export function* botsIn({ body, data }) {
  const words = new Uint32Array(body.buffer, body.byteOffset, body.length);
  for (let at = 0; at < body.length; at += BOT_STRIDE) {
    const [radius, height] = [words[at + 4] & 0xffff, words[at + 4] >>> 16].map(
      (share) => (share / 0xffff) * data.scale,
    );
    yield { id: words[at + 3], pos: [body[at], body[at + 1], body[at + 2]], radius, height };
  }
}

/** @type {(frame: Message | undefined, id: number | null | undefined) => Vec | undefined} */
export function botPosition(frame, id) {
  const body = frame?.body ?? new Float32Array();
  const words = new Uint32Array(body.buffer, body.byteOffset, body.length);
  for (let at = 0; at < body.length; at += BOT_STRIDE) {
    if (words[at + 3] === id) return [body[at], body[at + 1], body[at + 2]];
  }
}
