// The timeline: of a trace, of a live world, and of a game's.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import readline from "node:readline";
import { until, WAYPOST } from "./harness.js";
import { DEPOT, isRed, onDepot, scenario } from "./scenario.js";

const SCRIPT = `local ann = bots.spawn({ 16, 0, 23.5 }, { name = "ann", team = "red" })
wait(1)
ann:move_to({ 33, 0, 23.5 })
wait(1)
ann:kill("it was shot")
wait(2)`;
const [START, GOAL] = [onDepot(16, 1, 23.5), onDepot(33, 1, 23.5)];

async function dragTo(tab, share) {
  const { x, y, width, height } = await tab.page.locator("#scrub").boundingBox();
  await tab.page.mouse.move(x + width / 2, y + height / 2);
  await tab.page.mouse.down();
  await tab.page.mouse.move(x + share * width, y + height / 2, { steps: 3 });
  await tab.page.mouse.up();
}

const shownTime = async (tab) => parseFloat(await tab.page.innerText("#shown-time"));

scenario("a trace is dragged, stepped and searched, with no script and no level", async (project) => {
  project.write("go.lua", SCRIPT);
  project.run("run", DEPOT, "go.lua", "--trace", "run.trace");
  for (const name of ["go.lua", DEPOT]) fs.rmSync(`${project.folder}/${name}`);
  const tab = await project.start("view", "--replay", "run.trace");
  await tab.shows("#pane-problems", /died at \(33, 0, 23.5\): it was shot/);
  for (const id of ["save", "mode-edit", "entry", "pause"]) assert.ok(await tab.page.isHidden(`#${id}`), id);
  await tab.draws(isRed, START);

  await dragTo(tab, 0.68);
  await tab.draws(isRed, GOAL);
  await tab.lacks(isRed, START);
  await dragTo(tab, 0.35);
  const time = await shownTime(tab);
  await tab.page.keyboard.press(",");
  assert.ok(Math.abs((await shownTime(tab)) - time + 0.1) < 0.011);

  await tab.page.keyboard.press("n");
  await tab.shows("#bot-text", /died[^]*it was shot/);
  await tab.page.click("#bot-history button:has-text('planned')");
  await tab.shows("#bot-text", /sent to \(33, 0, 23.5\)[^]*planned by/);
  await tab.shows("#jobs", /go.lua:3[^]*ann:move_to/);
  await tab.draws("#ff8a65", undefined, 300);
  await tab.page.keyboard.press("Space");
  await tab.shows("#bot-text", /arrived/);
});

scenario("a live world shows its past to one tab, and that can be kept as a trace", async (project) => {
  project.write("go.lua", `sim.speed(8) ${SCRIPT} sim.pause()`);
  const [tab, other] = [await project.start("view", DEPOT, "go.lua"), await project.open()];
  await tab.shows("#pause", /Resume/);
  await dragTo(tab, 0.05);
  await tab.shows("#past", /The past/);
  await tab.draws(isRed, START);
  assert.equal(await other.count(isRed, START), 0);
  await tab.page.click("#live");
  await tab.lacks(isRed, START);

  await tab.page.click("#save-trace");
  await tab.shows("#toast", /\.trace/);
  const [file] = /\S+\.trace/.exec(await tab.page.innerText("#toast"));
  assert.match(project.run("replay", file), /died at \(33, 0, 23.5\): it was shot/);
});

scenario("a game's world shows its earlier error and its past, and no speed to choose", async (project) => {
  project.write("go.lua", `task(function() wait(0.5) error("too early") end)`);
  project.isExpected = (text) => /ERR_CONNECTION|WebSocket connection/.test(text);
  const words = ["serve", DEPOT, "go.lua", "--stdio", "--listen", "0", "--token", "sesame"];
  const server = spawn(WAYPOST, words, { cwd: project.folder });
  try {
    let [said, answers] = ["", 0];
    server.stderr.on("data", (text) => (said += text));
    readline.createInterface(server.stdout).on("line", (line) => (answers += line.includes('"result"')));
    const call = (method, params) =>
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    call("add_bot", { pos: [16, 0, 23.5], name: "ann", team: "red" });
    for (let tick = 0; tick < 100; tick++) {
      call("tick", { dt: 0.05, bodies: [{ id: 1, pos: [tick < 50 ? 16 : 33, 0, 23.5] }] });
    }
    await until("the game has ticked", () => answers > 100);
    const [address] = await until("there is an address", () => /@\S+/.exec(said));

    const tab = await project.start("view", "--attach", `sesame${address}`);
    await tab.shows("#errors", /go.lua:1: too early/);
    assert.ok(await tab.page.isHidden("#speed"));
    await tab.draws(isRed, GOAL);
    await dragTo(tab, 0.2);
    await tab.draws(isRed, START);
  } finally {
    server.kill("SIGKILL");
    await once(server, "exit");
  }
});
