/** @typedef {[number, number, number]} Vec */

/** @type {(a: Vec, b: Vec, times?: number) => Vec} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vec, b: Vec) => Vec} */
export const minus = (a, b) => add(a, b, -1);

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => Math.hypot(...minus(a, b));

/** @type {(a: Vec) => Vec} */
export const unit = (a) => add([0, 0, 0], a, 1 / (Math.hypot(...a) || 1));

/** @type {(a: Vec, b: Vec, share: number) => Vec} */
export const mix = (a, b, share) => add(a, minus(b, a), share);

/** @type {(a: Vec, height: number) => Vec} */
export const raised = (a, height) => [a[0], a[1], a[2] + height];

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
