// Draws each topic's latest message with WebGL2. Each topic has one buffer.

import { camera, matrix, pose } from "./camera.js";
import { byId } from "./dom.js";
import { BOT_STRIDE } from "./messages.js";
import { SOURCES } from "./shaders.js";
import { dataOf, drawnMessages, state } from "./state.js";

/** @import { Level, Message, Part, TopicName } from "./messages.js" */
/** @typedef {Record<string, number | number[]>} Uniforms */
/** @typedef {[size: number, type: number, offset: number]} Attribute */

const POINT_BYTES = 12;
/** A height above any level, since a uniform cannot be relied on to hold infinity. */
const MAX_SLICE = 1e30;
/** Topics that are drawn whole, wherever the slice is. */
const UNSLICED = ["route", "followed", "section"];

/**
 * The styles of parts, in drawing order. `sign` is the legend's symbol.
 * @type {Record<string, { program: string, sign: string, width?: number, shape?: number, alpha?: number }>}
 */
export const STYLES = {
  solid: { program: "surface", sign: "■", shape: 1 },
  one_sided: { program: "surface", sign: "■", shape: 1 },
  lid: { program: "surface", sign: "▧", shape: 2 },
  tint: { program: "surface", sign: "▦", alpha: 0.5 },
  translucent: { program: "surface", sign: "▨", alpha: 0.24 },
  thin_line: { program: "line", sign: "─", width: 1.2 },
  line: { program: "line", sign: "━", width: 2 },
  arrow: { program: "line", sign: "➤", width: 9, shape: 1 },
  ribbon: { program: "line", sign: "▬", width: 5 },
  dot: { program: "dot", sign: "•", width: 7 },
  diamond: { program: "dot", sign: "◆", width: 15, shape: 2 },
  disc: { program: "dot", sign: "●", width: 13 },
  square: { program: "dot", sign: "■", width: 13, shape: 1 },
  triangle: { program: "dot", sign: "▲", width: 24, shape: 4 },
  cross: { program: "dot", sign: "✖", width: 24, shape: 3 },
};

const canvas = /** @type {HTMLCanvasElement} */ (byId("scene"));
const gl = /** @type {WebGL2RenderingContext} */ (canvas.getContext("webgl2", { alpha: false }));
export const canDraw = Boolean(gl);

/** @type {Map<string, { program: WebGLProgram, locations: Map<string, WebGLUniformLocation | null> }>} */
const programs = new Map();
/** @type {Map<string, { buffer: WebGLBuffer, body?: Float32Array }>} */
const buffers = new Map();

canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
canvas.addEventListener("webglcontextrestored", () => {
  programs.clear();
  buffers.clear();
  state.needsRedraw = true;
});

/** @type {(name: string) => WebGLProgram} */
function compile(name) {
  const program = gl.createProgram();
  for (const [index, kind] of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].entries()) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, SOURCES[name][index]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return program;
  const logs = gl.getAttachedShaders(program)?.map((shader) => gl.getShaderInfoLog(shader));
  throw new Error(`${name}: ${logs} ${gl.getProgramInfoLog(program)}`);
}

/** @type {(name: string, uniforms: Uniforms) => void} */
function useProgram(name, uniforms) {
  const { program, locations } = programs.get(name) ?? { program: compile(name), locations: new Map() };
  programs.set(name, { program, locations });
  gl.useProgram(program);
  for (const [key, value] of Object.entries(uniforms)) {
    if (!locations.has(key)) locations.set(key, gl.getUniformLocation(program, key));
    const numbers = [value].flat();
    const setters = [gl.uniform1fv, gl.uniform2fv, gl.uniform3fv, gl.uniform4fv];
    if (numbers.length === 16) gl.uniformMatrix4fv(locations.get(key), false, numbers);
    else setters[numbers.length - 1].call(gl, locations.get(key), numbers);
  }
}

/**
 * @param {Pick<Message, "name" | "body">} message
 * @param {Attribute[]} attributes
 * @param {number} stride In bytes.
 * @param {number} divisor
 */
function bindVertices({ name, body }, attributes, stride, divisor) {
  const known = buffers.get(name) ?? { buffer: gl.createBuffer(), body: undefined };
  gl.bindBuffer(gl.ARRAY_BUFFER, known.buffer);
  if (known.body !== body) gl.bufferData(gl.ARRAY_BUFFER, body, gl.DYNAMIC_DRAW);
  buffers.set(name, { buffer: known.buffer, body });
  for (const index of [0, 1, 2]) gl.disableVertexAttribArray(index);
  for (const [index, [size, type, offset]] of attributes.entries()) {
    gl.enableVertexAttribArray(index);
    gl.vertexAttribPointer(index, size, type, type !== gl.FLOAT, stride, offset);
    gl.vertexAttribDivisor(index, divisor);
  }
}

/** @type {(message: Message, part: Part, level: Level, opacity: number) => void} */
function drawPart(message, { style, color, mover, first, count }, level, opacity) {
  const { program, width = 0, shape = 0, alpha = 1 } = STYLES[style];
  const rgb = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16) / 255);
  const lift = program === "surface" || level.flat ? 0 : 0.1 * level.size;
  const moved = mover === null ? undefined : dataOf("frame")?.movers[mover];
  const isBroken = moved === null;
  if (isBroken) return;
  // Until the section at a new height has come, the last one is moved there.
  const rise = style === "lid" ? state.slice - message.data.height : lift;
  const model = moved ?? [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, rise, 1];
  const slice = UNSLICED.includes(message.name) ? MAX_SLICE : Math.min(state.slice, MAX_SLICE);
  const depthBias = shape > 0 && program === "surface" ? 0 : { surface: 0.25, line: 0.6, dot: 1 }[program];
  useProgram(program, { color: [...rgb, alpha * opacity], width, shape, model, slice, depthBias: depthBias ?? 0 });
  if (style === "one_sided") gl.enable(gl.CULL_FACE);
  if (program === "surface") {
    bindVertices(message, [[3, gl.FLOAT, 0]], POINT_BYTES, 0);
    gl.drawArrays(gl.TRIANGLES, first, count);
  } else {
    const ends = program === "line" ? [0, 1] : [0];
    /** @type {Attribute[]} */
    const attributes = ends.map((end) => [3, gl.FLOAT, POINT_BYTES * (first + end)]);
    bindVertices(message, attributes, POINT_BYTES * ends.length, 1);
    gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, count / ends.length);
  }
  gl.disable(gl.CULL_FACE);
}

/** @type {(frame: Message) => void} */
function drawBots(frame) {
  const words = new Uint32Array(frame.body.buffer, frame.body.byteOffset, frame.body.length);
  const walkerWord =
    camera.distance === 0 ? words.findIndex((word, at) => at % BOT_STRIDE === 3 && word === frame.data.walker) : -1;
  useProgram("bot", { width: frame.data.scale, depthBias: 0, shape: Math.floor(walkerWord / BOT_STRIDE) });
  /** @type {Attribute[]} */
  const attributes = [
    [3, gl.FLOAT, 0],
    [2, gl.UNSIGNED_SHORT, 16],
    [4, gl.UNSIGNED_BYTE, 20],
  ];
  bindVertices(frame, attributes, 4 * BOT_STRIDE, 1);
  gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 16, frame.body.length / BOT_STRIDE);
}

/** @type {(level: Level) => void} */
function beginFrame(level) {
  const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  gl.viewport(0, 0, width, height);
  gl.depthMask(true);
  gl.depthFunc(gl.LEQUAL);
  gl.clearColor(0.078, 0.094, 0.125, 1);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  gl.enable(gl.DEPTH_TEST);
  gl.enable(gl.BLEND);
  gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  const { eye, near } = pose();
  const shared = {
    matrix: matrix(),
    eye,
    near,
    pixel: [2 / camera.width, 2 / camera.height],
    heights: level.initial_view.map((corner) => corner[2]),
    slice: Math.min(state.slice, MAX_SLICE),
    size: level.size,
    fog: camera.distance === 0 ? 0.012 / level.size : 0,
  };
  for (const name of Object.keys(SOURCES)) useProgram(name, shared);
}

/** @type {(level: Level) => void} */
export function render(level) {
  if (gl.isContextLost()) return;
  beginFrame(level);
  /** @type {(styles: string[], opacity: (message: Message) => number) => void} */
  const drawAll = (styles, opacity) => {
    for (const style of styles) {
      for (const message of drawnMessages()) {
        const parts = message.parts.filter((part) => part.style === style && !state.hidden.has(part.name));
        if (opacity(message) === 0) continue;
        for (const part of parts) drawPart(message, part, level, opacity(message));
      }
    }
  };
  const styles = Object.keys(STYLES);
  const frame = state.latest.get("frame");
  drawAll(styles.slice(0, styles.indexOf("tint")), () => 1);
  if (frame) drawBots(frame);
  gl.depthMask(false);
  // Some topics' lines and dots show faintly through walls.
  gl.depthFunc(gl.GREATER);
  /** @type {Partial<Record<TopicName, number>>} */
  const occludedOpacity = {
    route: 0.45,
    followed: 0.45,
    findings: 0.6,
    blocked: 0.8,
    graph: camera.distance > 0 ? 0.1 : 0,
  };
  drawAll(styles.slice(styles.indexOf("thin_line")), ({ name }) => occludedOpacity[name] ?? 0);
  gl.depthFunc(gl.LEQUAL);
  drawAll(styles.slice(styles.indexOf("tint")), () => 1);
}
