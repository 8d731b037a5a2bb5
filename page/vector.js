/** @typedef {[number, number, number]} Vec */

/** @type {(a: Vec, b: Vec, scale?: number) => Vec} */
export const add = (a, b, scale = 1) => [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale];

/** @type {(a: Vec, b: Vec) => Vec} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => Math.hypot(...subtract(a, b));

/** @type {(a: Vec) => Vec} */
export const normalize = (a) => add([0, 0, 0], a, 1 / (Math.hypot(...a) || 1));

/** @type {(a: Vec, b: Vec, fraction: number) => Vec} */
export const mix = (a, b, fraction) => add(a, subtract(b, a), fraction);

/** @type {(a: Vec, height: number) => Vec} */
export const raised = (a, height) => [a[0], a[1], a[2] + height];

/** @type {(value: number, min: number, max: number) => number} */
export const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
