// The viewer in Chromium: `cargo build --release && WAYPOST=$PWD/target/release/waypost node benches/viewer.js`.

import fs from "node:fs";
import path from "node:path";
import { launch, Project, until } from "../tests/browser/harness.js";

const SECONDS = 10;
const maps = path.resolve(process.env.WAYPOST_DATA ?? "../shared/data", "nexuiz");
const browser = await launch();

/** @type {(numbers: number[]) => string} */
function spread(numbers) {
  numbers.sort((a, b) => a - b);
  return `median ${numbers[numbers.length >> 1].toFixed(2)}, worst ${numbers.at(-1).toFixed(2)}`;
}

const times = [];
for (const name of fs.readdirSync(maps).filter((name) => name.endsWith(".bsp"))) {
  const [project, start] = [new Project(browser), performance.now()];
  const tab = await project.start("view", path.join(maps, name), "--class", "nexuiz");
  await tab.page.screenshot({ clip: { x: 0, y: 0, width: 1, height: 1 } });
  times.push((performance.now() - start) / 1000);
  await project.close();
}
console.log(`seconds from the command to the first picture, ${times.length} maps: ${spread(times)}`);

const project = new Project(browser);
project.write("plain.map", `type octile\nheight 256\nwidth 768\nmap\n${`${".".repeat(768)}\n`.repeat(256)}`);
project.write(
  "army.lua",
  `local army = {}
   for index = 0, 9999 do army[index + 1] = bots.spawn({ 2 + index % 100 * 2, 28 + index // 100 * 2, 0 }, { radius = 0.4 }) end
   bots.head_for(army, { 760, 128, 0 })`,
);
const tab = await project.start("view", "plain.map", "army.lua");
await until("they march", async () => (await tab.dataOf("status"))?.time > 1);
const found = await tab.page.evaluate(async (seconds) => {
  const [{ state, dataOf, on }, { render }] = [await import("./state.js"), await import("./renderer.js")];
  const [sizes, script, whole, started] = [[], [], [], dataOf("status").time];
  on(["frame"], () => sizes.push(state.latest.get("frame").body.buffer.byteLength));
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  const [frames, bytes, pace] = [sizes.length / seconds, sizes[0], (dataOf("status").time - started) / seconds];
  const gl = document.getElementById("scene").getContext("webgl2");
  for (let round = 0; round < 30; round++) {
    await new Promise(requestAnimationFrame);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    const [frame, start] = [state.latest.get("frame"), performance.now()];
    frame.body = frame.body.subarray();
    render(dataOf("level"));
    script.push(performance.now() - start);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    whole.push(performance.now() - start);
  }
  return { frames, bytes, pace, script, whole };
}, SECONDS);
console.log(
  `10,000 moving bots: ${found.frames} frames a second of ${found.bytes} bytes, ${((found.frames * found.bytes) / 1e6).toFixed(1)} MB a second`,
);
console.log(`  ms to a frame, in the script: ${spread(found.script)}; until it is drawn: ${spread(found.whole)}`);
console.log(`  simulated seconds to a real one: ${found.pace.toFixed(2)}`);
await project.close();
await browser.close();
