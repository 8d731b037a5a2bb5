// A chime for each new waypoint.

import { control } from "./dom.js";
import { dataOf, on, state } from "./state.js";

/** @type {AudioContext | undefined} */
let audio;
/** @type {number | undefined} */
let lastId;

// A browser lets a page make sounds only after something has been pressed.
for (const name of ["keydown", "pointerdown"]) addEventListener(name, () => (audio ??= new AudioContext()));

on(["graph"], () => {
  const before = lastId ?? Infinity;
  lastId = dataOf("graph")?.lastId ?? 0;
  if (!audio || lastId <= before || state.mode === "debug" || !control("sound").checked) return;
  const now = audio.currentTime;
  const tone = audio.createOscillator();
  const volume = audio.createGain();
  tone.frequency.setValueAtTime(660, now).exponentialRampToValueAtTime(990, now + 0.05);
  volume.gain.setValueAtTime(0.15, now).exponentialRampToValueAtTime(0.001, now + 0.25);
  tone.connect(volume).connect(audio.destination);
  tone.start(now);
  tone.stop(now + 0.25);
});
