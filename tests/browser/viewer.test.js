import assert from "node:assert/strict";
import fs from "node:fs";
import { until } from "./harness.js";
import { DEPOT, find, linked, scenario, walker } from "./scenario.js";

const [WAYPOINT, WALK, ROUTE, SIGHT, ERROR, EDGE] = ["#e8ecf2", "#56b4e9", "#f0e442", "#3dd6a8", "#ff5a5a", "#56e0f0"];
const CLOSED = "#c04848";
const isUncovered = (red, green, blue) => red > 130 && green > 110 && red > blue + 50;
const isLevel = (red, green, blue) => red > 45 && blue >= red && blue < red + 60;

scenario("a walk by the keys drops waypoints, and a bot arrives by the saved file", async (project) => {
  project.prepare = (page) =>
    page.addInitScript(() => {
      const { start } = OscillatorNode.prototype;
      OscillatorNode.prototype.start = function (time) {
        window.chimes = (window.chimes ?? 0) + 1;
        start.call(this, time);
      };
    });
  const tab = await project.start("record", DEPOT, "--waypoints", "mine.toml");
  await tab.shows("#coverage", /^0.0%/);
  await tab.draws(isUncovered, undefined, 3000);
  assert.equal(await tab.count(WAYPOINT), 0);

  await tab.page.keyboard.press("r");
  await tab.shows("#badge", /Recording$/);
  await tab.page.keyboard.down("Shift");
  await tab.hold("d", "it is past the crate", async () => (await walker(tab))[0] > 14.2);
  await tab.hold("w", "it is behind the crate", async () => (await walker(tab))[2] < 15);
  await tab.hold("a", "it is out of sight of the start", async () => (await walker(tab))[0] < 8);
  await tab.page.keyboard.up("Shift");
  await tab.page.keyboard.press("m");
  await until("three are placed", async () => (await tab.waypoints()).length >= 3);
  await tab.shows("#coverage", /^[1-9]\d\./);
  assert.ok((await tab.page.evaluate(() => window.chimes)) >= 3);
  const end = await walker(tab);

  await tab.page.keyboard.press("r");
  await tab.shows("#badge", /paused/);
  const before = await tab.waypoints();
  await tab.hold("d", "it has gone back", async () => (await walker(tab))[0] > 12);
  await tab.page.keyboard.down("ArrowLeft");
  const yaw = () => tab.page.evaluate(async () => (await import("./camera.js")).camera.yaw);
  await until("it has turned", async () => (await yaw()) > 2.7);
  await tab.page.keyboard.up("ArrowLeft");
  await tab.draws(WAYPOINT);
  await tab.draws(SIGHT, undefined, 100);
  assert.deepEqual(await tab.waypoints(), before);

  await tab.page.keyboard.press("t");
  await tab.shows("#toast", /mine.toml has/);
  await tab.page.click("#save-walk");
  await tab.shows("#toast", /depot.walk/);
  project.write("go.lua", `print(bots.spawn({ 9, 0, 23 }):move_to({ ${end} }, { via = "waypoints" }))`);
  assert.equal(project.run("run", DEPOT, "go.lua", "--waypoints", "mine.toml"), "arrived\n");
  project.run("record", DEPOT, "--walk", "walks/depot.walk", "--waypoints", "again.toml");
  assert.equal(project.read("again.toml"), project.read("mine.toml"));
});

scenario("a waypoint is dragged, and that is undone, redone and saved, in two tabs alike", async (project) => {
  const [tab, other] = [await project.start("view", DEPOT), await project.open()];
  const { pos } = await find(tab, 16);
  const to = [pos[0] - 3, pos[1], pos[2]];
  await tab.draws(WAYPOINT, pos);
  await tab.page.mouse.move(...(await tab.pixelOf(pos)));
  await tab.page.mouse.down();
  await tab.page.mouse.move(...(await tab.pixelOf(to)), { steps: 4 });
  await tab.page.mouse.up();
  for (const each of [tab, other]) {
    await each.draws(WAYPOINT, to);
    await each.lacks(WAYPOINT, pos);
  }
  await other.page.keyboard.press("Control+z");
  await tab.draws(WAYPOINT, pos);
  await tab.lacks(WAYPOINT, to);
  assert.deepEqual((await find(tab, 16)).pos, pos);

  await tab.page.keyboard.press("Control+y");
  await tab.page.keyboard.press("Control+s");
  await tab.shows("#toast", /Saved/);
  assert.match(project.read("waypoints/depot.toml"), /id = 16, pos = \[30\.[89]/);
  assert.deepEqual(await other.waypoints(), await tab.waypoints());
});

scenario("waypoints are added, linked, tagged and deleted, and a refused link shows the stop", async (project) => {
  const tab = await project.start("view", DEPOT);
  const [first, second, upstairs] = [await find(tab, 16), await find(tab, 33), await find(tab, 21)];
  await tab.click(first.pos);
  await tab.click(second.pos, "Control");
  await until("they are unlinked", async () => !(await linked(tab, 16, 33)));
  await tab.click(second.pos, "Shift");
  await until("they are linked", () => linked(tab, 33, 16));
  await tab.click(upstairs.pos, "Shift");
  await tab.shows("#toast", /from waypoint 16 to 21, at \(/);
  await tab.draws(ERROR, undefined, 50);

  const spot = [first.pos[0] - 3, first.pos[1] + 1, first.pos[2]];
  await tab.page.mouse.dblclick(...(await tab.pixelOf(spot)));
  await tab.shows("#selection", /^51, at/);
  await tab.draws(WAYPOINT, spot);
  await tab.lacks(ERROR);
  await tab.page.fill("#tag", "<img src=x onerror=alert(1)>");
  await tab.page.press("#tag", "Enter");
  await tab.shows("#tags", /^<img src=x/);
  assert.equal(await tab.page.locator("img").count(), 0);
  await tab.page.click("#remove");
  await tab.lacks(WAYPOINT, spot);
  assert.equal(await find(tab, 51), undefined);
});

scenario("generating is one step of undo, and a click on a problem goes there", async (project) => {
  const tab = await project.start("view", DEPOT, "--waypoints", "new.toml");
  await tab.page.click("#generate");
  await tab.shows("#toast", /The graph has/);
  await tab.draws(WALK, undefined, 500);
  await tab.page.click("#undo");
  await tab.lacks(WALK);
  await tab.page.click("#redo");
  await tab.lua("waypoints.add({ 30, 0, 3 })");
  await tab.page.click("#check");
  await tab.page.click("#problems button:has-text('error')");
  const { pos } = (await tab.dataOf("findings")).problems[0];
  await tab.draws(ERROR, pos);
  const [[x], box] = [await tab.pixelOf(pos), await tab.page.locator("#scene").boundingBox()];
  assert.ok(Math.abs(x - box.width / 2) < 1);
  assert.notEqual(await tab.page.innerText("#slice-height"), "off");
});

scenario("while it generates the page works, shows a bar, and can cancel", async (project) => {
  project.write("config/waypost.toml", '[generator]\nscript = "endless.lua"');
  project.write(
    "config/endless.lua",
    "return { run = function() repeat waypoints.progress(1, 4) wait() until false end }",
  );
  const tab = await project.start("view", DEPOT, "--waypoints", "new.toml");
  await tab.page.click("#generate");
  await tab.shows("#job-text", /^Generating/);
  assert.equal(await tab.page.getAttribute("#job-bar", "value"), "0.25");
  await tab.lua("waypoints.add({ 9, 0, 23 })");
  await until("the waypoint is there", () => find(tab, 1));
  await tab.page.click("#cancel-job");
  await tab.shows("#toast", /Cancelled/);
  assert.ok(await tab.page.isHidden("#job"));
});

scenario("two clicks give a route and its reasons, and each layer is drawn", async (project) => {
  const tab = await project.start("view", DEPOT);
  await tab.page.keyboard.press("3");
  assert.equal(await tab.count(ROUTE), 0);
  for (const id of [16, 21]) await tab.click((await find(tab, id)).pos);
  await tab.shows("#explanation", /The route is 24/);
  await tab.draws(ROUTE, undefined, 400);
  await tab.click((await find(tab, 26)).pos, "Shift");
  await tab.shows("#why-not", /longer/);

  for (const layer of ["navmesh", "navcells", "zones", "pov", "arrows", "portals"]) {
    const clip = await tab.page.locator("#scene").boundingBox();
    const before = await tab.page.screenshot({ clip });
    await tab.page.check(`#layer-${layer}`);
    await until(`${layer} is drawn`, async () => !before.equals(await tab.page.screenshot({ clip })));
    if (layer === "navmesh" || layer === "pov") await tab.draws(EDGE, undefined, 100);
    await tab.page.uncheck(`#layer-${layer}`);
    await until(`${layer} is gone`, async () => before.equals(await tab.page.screenshot({ clip })));
  }
  await tab.page.click("#legend button:has-text('walk')");
  await tab.lacks(WALK);

  const hidden = await find(tab, 9);
  assert.equal(await tab.count(WAYPOINT, hidden.pos, 4), 0);
  for (let step = 0; step < 8; step++) await tab.page.keyboard.press("[");
  await tab.draws(WAYPOINT, hidden.pos);
});

scenario("a layer of costs is drawn and named, until it has faded", async (project) => {
  const tab = await project.start("view", DEPOT);
  const { pos } = await find(tab, 43);
  const isDear = (red, green, blue) => red > blue + 20 && red > green + 15;
  const before = await tab.count(isDear, pos, 20);
  await tab.lua("costs.layer('danger'):add(waypoints.get(43), { radius = 4, cost = 20 })");
  await until("it is drawn", async () => (await tab.count(isDear, pos, 20)) > before + 200);
  const labels = await tab.page.evaluate(async () => (await import("./state.js")).state.latest.get("costs").labels);
  assert.equal(labels[0].text, "danger");
  await tab.lua("costs.layer('danger', { half_life = 0.05 })");
  await until("it has faded", async () => (await tab.count(isDear, pos, 20)) <= before);
});

scenario("a bot is paused, stepped and followed, with the line that it waits on", async (project) => {
  project.write(
    "go.lua",
    `local bot = bots.spawn({ 30, 0, 17 }, { name = "<b>ann</b>", speed = 0.01 })\nbot:move_to(level.place("flag"))`,
  );
  const tab = await project.start("view", DEPOT, "go.lua");
  await tab.page.keyboard.press("3");
  await tab.page.keyboard.press("p");
  await tab.shows("#pause", /Resume/);
  const { time } = await tab.dataOf("status");
  await tab.page.click("#step");
  await until("a tick has passed", async () => Math.abs((await tab.dataOf("status")).time - time - 1 / 60) < 1e-9);

  const pos = await tab.page.evaluate(async () => [
    ...(await import("./state.js")).state.latest.get("frame").body.slice(0, 3),
  ]);
  await tab.click([pos[0], pos[1], pos[2] + 0.9]);
  await tab.shows("#bot-name", /^<b>ann<\/b>$/);
  await tab.shows("#jobs", /go.lua:2 waits for <b>ann<\/b> to arrive\s+bot:move_to\(level.place\("flag"\)\)/);
  await tab.draws("#ff8a65", undefined, 300);
  await tab.page.selectOption("#speed", "4");
  await tab.lua("sim.speed() * 100 + #bots.all()");
  await tab.shows("#log", /401/);
});

scenario("a broken script shows its error while the old one carries on, until it is mended", async (project) => {
  const marking = (color) => `draw.line({ 24, 0, 17 }, { 33, 0, 17 }, { color = "${color}" })\n`;
  project.write("mark.lua", marking("#ff00ff"));
  const tab = await project.start("view", DEPOT, "mark.lua");
  await tab.draws("#ff00ff");
  project.write("mark.lua", `${marking("#00ff00")}error("<i>oops</i>")`);
  await tab.shows("#errors", /mark.lua:2: <i>oops<\/i>/);
  await tab.lua("for line = 1, 500 do print(line) end");
  await tab.shows("#log", /500/);
  await tab.shows("#errors", /oops/);
  await tab.draws("#ff00ff");
  project.write("mark.lua", marking("#00ff00"));
  await tab.draws("#00ff00");
  await tab.lacks("#ff00ff");
  await tab.page.waitForSelector("#errors", { state: "hidden" });
  await tab.lua('error("mis" .. "typed")');
  await tab.shows("#log", /mistyped/);
  const line = tab.page.locator("#log pre", { hasText: "mistyped" });
  assert.equal(await line.evaluate((node) => globalThis.getComputedStyle(node).color), "rgb(255, 138, 122)");
});

scenario("an edit made while the connection is down is carried out once, when it is back", async (project) => {
  const sockets = [];
  let isDown = false;
  project.prepare = (page) =>
    page.routeWebSocket(/socket/, (socket) =>
      isDown ? socket.close() : sockets.push(socket, socket.connectToServer()),
    );
  const tab = await project.start("view", DEPOT);
  const { pos } = await find(tab, 16);
  await tab.click(pos);
  isDown = true;
  await Promise.all(sockets.splice(0).map((socket) => socket.close()));
  await tab.shows("#offline", /Not connected/);
  await tab.page.keyboard.press("Delete");
  isDown = false;
  await tab.lacks(WAYPOINT, pos);
  assert.equal((await tab.waypoints()).length, 46);
  assert.equal(await tab.page.isVisible("#offline"), false);
});

scenario("edits outlive a kill, the old page stops taking them, and the next one restores them", async (project) => {
  project.isExpected = (text) => /ERR_CONNECTION|WebSocket connection/.test(text);
  const old = await project.start("view", DEPOT);
  const [first, second] = [await find(old, 16), await find(old, 33)];
  await old.click(first.pos);
  await old.page.keyboard.press("Delete");
  await until("it is unsaved", async () => (await old.dataOf("status")).unsaved);
  await project.kill();
  await old.shows("#offline", /may have ended. Nothing can be edited. Its next start offers the unsaved edits/);
  await old.click(second.pos);
  await old.page.keyboard.press("Delete");
  await old.shows("#toast", /That was not done/);

  const tab = await project.start("view", DEPOT);
  await tab.shows("#left", /unsaved edits in waypoints.depot.unsaved.toml/);
  await tab.draws(WAYPOINT, first.pos);
  await tab.page.click("#restore");
  await tab.lacks(WAYPOINT, first.pos);
  await tab.page.waitForSelector("#left", { state: "hidden" });
  assert.equal((await tab.waypoints()).length, 46);
});

scenario("closing a tab asks first, while there are unsaved edits", async (project) => {
  const tab = await project.start("view", DEPOT);
  const questions = [];
  tab.page.on("dialog", (dialog) => questions.push(dialog.type()) && dialog.dismiss());
  await tab.click((await find(tab, 16)).pos);
  await tab.page.keyboard.press("Delete");
  await until("it is unsaved", async () => (await tab.dataOf("status")).unsaved);
  await tab.page.close({ runBeforeUnload: true });
  await until("it has asked", () => questions.length > 0);
  await tab.page.click("#save");
  await tab.shows("#toast", /Saved/);
  await tab.page.close({ runBeforeUnload: true });
  await until("it has closed", () => tab.page.isClosed());
  assert.deepEqual(questions, ["beforeunload"]);
});

scenario("links that a mistake in the config breaks are drawn as closed, until it is put right", async (project) => {
  const tab = await project.start("view", DEPOT);
  await tab.lacks(CLOSED);
  project.write("config/waypost.toml", "classes.human.jump = 0");
  await tab.shows("#counts", /links 182 · closed 11/);
  await tab.shows("#legend", /closed link/);
  await tab.draws(CLOSED, undefined, 20);
  project.write("config/waypost.toml", "# as it was");
  await tab.shows("#counts", /links 193 · bots/);
  await tab.lacks(CLOSED);
});

scenario("a flat map is walked from above, and up on the screen is up on the map", async (project) => {
  project.write("flat.map", `type octile\nheight 20\nwidth 20\nmap\n${`${".".repeat(20)}\n`.repeat(20)}`);
  const tab = await project.start("record", "flat.map");
  const [x, y] = await until("there is a walker", async () => (await walker(tab)).length && walker(tab));
  await tab.hold("w", "it has gone up", async () => (await walker(tab))[1] < y - 2);
  assert.equal((await walker(tab))[0], x);
  await tab.lua("bots.all()[1].name .. '!'");
  await tab.shows("#log", /walker!/);
  await tab.draws((red, green, blue) => red > 200 && green > 190 && blue < 90, undefined, 30);
});

const maps = process.env.NEXUIZ_MAPS;
const names = maps ? fs.readdirSync(maps).filter((name) => name.endsWith(".bsp")) : [];
for (const name of process.env.WAYPOST_FULL ? names : names.slice(0, 1)) {
  scenario(`${name} opens`, async (project) => {
    const tab = await project.start("view", `${maps}/${name}`, "--class", "nexuiz");
    assert.ok((await tab.count(isLevel)) > 15000);
  });
}

scenario("a gate is seen to open, and a ferry to sail", async (project) => {
  const isFixture = (red, green, blue) => red > green + 15 && green > blue + 15;
  // The page's positions are from the middle of the level.
  const doorway = [-8.7, 0, -0.3];
  const farBank = [7.5, 0, -1];
  const tab = await project.start("view", "maps/harbour.gltf", "--config", "config/harbour.toml");
  await tab.draws(isFixture, doorway);
  await tab.lua('level.fixture("Gate"):open()');
  await tab.lacks(isFixture, doorway);
  await tab.draws(isFixture, farBank);
  await tab.lacks(isFixture, farBank);
});
