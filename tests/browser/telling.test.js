// The page says what is so: routes and their reasons, errors, the console, and edits.

import assert from "node:assert/strict";
import { until } from "./harness.js";
import { DEPOT, find, isRed, linked, onDepot, scenario, walker } from "./scenario.js";

const [WAYPOINT, ROUTE, BOTS_ROUTE] = ["#e8ecf2", "#f0e442", "#ff8a65"];
const WEST_STAIRS = onDepot(2.2, 1.8, 13);

async function askRoute(tab, from, to) {
  await tab.page.keyboard.press("3");
  for (const id of [from, to]) await tab.click((await find(tab, id)).pos);
  await tab.shows("#explanation", /route/i);
}

/** Whether all of an element can be seen, with nothing scrolled. */
const isInView = (tab, selector) =>
  tab.page.$eval(selector, (node) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    const corners = [document.elementFromPoint(left + 4, top + 4), document.elementFromPoint(right - 4, bottom - 4)];
    return corners.every((corner) => node.contains(corner)) && node.scrollWidth <= node.clientWidth + 1;
  });

scenario("why not here is answered in view, and names the obstruction", async (project) => {
  const tab = await project.start("view", DEPOT);
  await tab.lua("grid.obstruct({ pos = { 2, 1.6, 14 }, width = 5, depth = 0.5 })");
  await tab.page.keyboard.press("Escape");
  await askRoute(tab, 1, 21);
  await tab.page.$eval("#route-text", (node) => (node.scrollTop = node.scrollHeight));
  await tab.click(WEST_STAIRS, "Shift");
  await tab.shows("#why-not", /the obstruction at \(2, 1, 14\) is in the way/);
  assert.ok(await isInView(tab, "#why-not"));
});

scenario("a second tab and a reload keep the shared route", async (project) => {
  const tab = await project.start("view", DEPOT);
  await askRoute(tab, 16, 21);
  const other = await project.open();
  await other.page.keyboard.press("3");
  await other.click(WEST_STAIRS, "Shift");
  for (const each of [tab, other]) await each.shows("#why-not", /longer/);
  await tab.page.reload();
  await tab.page.click("#mode-debug");
  await tab.page.selectOption("#via", "navmesh");
  for (const each of [tab, other]) {
    await each.shows("#explanation", /over the navmesh/);
    await each.shows("#why-not", /longer/);
    await each.draws(ROUTE, undefined, 300);
    assert.equal(await each.page.inputValue("#via"), "navmesh");
  }
});

scenario("another class has its own route, and the page says whose it is", async (project) => {
  project.write("config/waypost.toml", '[classes.cart]\nlike = "human"\nstep = 0.05\njump = 0');
  const tab = await project.start("view", DEPOT);
  await askRoute(tab, 16, 21);
  await tab.shows("#explanation", /^For a human. The route is/);
  await tab.page.selectOption("#class", "cart");
  await tab.shows("#explanation", /^For a cart. No route/);
  await tab.page.selectOption("#class", "human");
  await tab.shows("#explanation", /^For a human. The route is/);
});

scenario("a script's error stays until the script is mended, and bots show the lines that run", async (project) => {
  const script = `local bot = bots.spawn({ 30, 0, 17 }, { name = "ann", speed = 0.01 })\nbot:move_to(level.place("flag"))`;
  project.write("go.lua", script);
  const tab = await project.start("view", DEPOT, "go.lua");
  project.write("go.lua", "-- one\nthis is no Lua");
  await tab.shows("#errors", /go.lua:2/);
  project.write("config/waypost.toml", "# sound");
  await until("the config is read", async () =>
    (await tab.dataOf("log")).lines.some(({ text }) => /reloaded.*waypost.toml/.test(text)),
  );
  await tab.shows("#errors", /go.lua:2/);

  await tab.page.keyboard.press("3");
  await tab.page.click("#bot-list button");
  await tab.shows("#jobs", /go.lua:2 waits for ann to arrive\s+bot:move_to/);
  project.write("go.lua", script);
  await tab.page.waitForSelector("#errors", { state: "hidden" });
});

scenario("the console is as the prompt is", async (project) => {
  const tab = await project.start("view", DEPOT);
  const { keyboard } = tab.page;
  await tab.lua("for line = 1, 500 do print('line ' .. line) end");
  await tab.shows("#log", /line 500/);
  assert.equal((await tab.page.innerText("#log")).match(/^line \d+$/gm).length, 500);
  await tab.lua("for line = 1, 5000 do print('more ' .. line) end");
  await tab.shows("#log", /left out[^]*more 5000/);

  await tab.lua("wait(1e6)");
  await tab.lua("6 * 7000");
  await tab.shows("#queued", /6 \* 7000/);
  await keyboard.press("Control+c");
  await tab.shows("#log", /42000/);

  await keyboard.type("waypoints.neare");
  await keyboard.press("Tab");
  await until("it is completed", async () => (await tab.page.inputValue("#entry")) === "waypoints.nearest");
  await keyboard.press("Control+c");
  await keyboard.type("for i = 1, 2 do\nprint(i * 1111)\nend\n");
  await tab.shows("#log", /1111\n2222/);
  assert.equal(await tab.page.inputValue("#entry"), "");
});

scenario("bots are listed, in their teams' colours, and following one moves nothing else", async (project) => {
  project.write(
    "go.lua",
    `bots.spawn({ 24, 0, 23 }, { name = "ben", team = "blue" })
     ann = bots.spawn({ 30, 0, 19 }, { name = "ann", team = "red" })
     sim.pause()`,
  );
  const tab = await project.start("view", DEPOT, "go.lua");
  await askRoute(tab, 1, 43);
  await tab.draws(isRed, onDepot(30, 1, 19));
  await tab.draws((red, green, blue) => blue > 150 && red < 70, onDepot(24, 1, 23));
  await tab.page.click("#show-bots");
  await tab.shows("#bot-list", /ben, of blue[^]*ann, of red/);
  await tab.page.fill("#bot-filter", "red");
  await tab.shows("#bot-list", /^[^b]*$/);

  const [box, slice] = [await tab.page.locator("#layers").boundingBox(), await tab.page.innerText("#slice-height")];
  await tab.page.click("#bot-list button");
  await tab.lua("ann:head_for({ 34.3, 3.2, 8 }) wait(0.1)");
  await tab.page.keyboard.press("Escape");
  await tab.shows("#bot-text", /moving/);
  assert.ok(Number(await tab.page.innerText("#slice-height")) < 3);
  await tab.page.mouse.move(300, 300);
  await tab.page.mouse.wheel(0, 500);
  await tab.draws(BOTS_ROUTE, onDepot(34.3, 3.2, 8.3));
  assert.deepEqual(await tab.page.locator("#layers").boundingBox(), box);

  await tab.page.keyboard.press("Escape");
  await tab.shows("#bot-text", /Click a bot/);
  assert.equal(await tab.page.innerText("#slice-height"), slice);
  assert.deepEqual(await tab.page.locator("#layers").boundingBox(), box);
  await tab.page.click("#show-route");
  await tab.shows("#explanation", /The route is/);
});

scenario("a sliced solid has a lid, and open floor has none", async (project) => {
  const isLid = (red, green, blue) => red > 55 && red > blue + 8 && red < 150;
  const tab = await project.start("view", DEPOT, "--waypoints", "none.toml");
  const [crate, floor] = [onDepot(29, 1, 20), onDepot(14, 1, 23)];
  assert.equal(await tab.count(isLid, crate), 0);
  await tab.page.evaluate(async (height) => (await import("./layers.js")).sliceAt(height), crate[2]);
  await tab.draws(isLid, crate, 100);
  assert.equal(await tab.count(isLid, floor), 0);
});

scenario("Ctrl+S saves from the tag box, and Esc cancels a drag", async (project) => {
  const tab = await project.start("view", DEPOT);
  const { pos } = await find(tab, 16);
  await tab.page.mouse.move(...(await tab.pixelOf(pos)));
  await tab.page.mouse.down();
  await tab.page.mouse.move(...(await tab.pixelOf([pos[0] - 3, pos[1], pos[2]])), { steps: 4 });
  await tab.page.keyboard.press("Escape");
  await tab.page.mouse.up();
  await tab.click(pos);
  await tab.page.fill("#tag", "lookout");
  await tab.page.keyboard.press("Control+s");
  await tab.shows("#toast", /Saved/);
  assert.match(project.read("waypoints/depot.toml"), /id = 16, pos = \[33.88, 0.0, 17.0\].*lookout/);
});

scenario("a narrow window has every button and whole numbers", async (project) => {
  const tab = await project.start("view", DEPOT);
  for (const width of [700, 850, 1000]) {
    await tab.page.setViewportSize({ width, height: 700 });
    for (const mode of ["walk", "edit", "debug"]) {
      await tab.page.click(`#mode-${mode}`);
      const parts = "header button, footer button, #counts, #time, #class, #panes button, aside .group button";
      const ids = await tab.page.$$eval(parts, (all) => all.filter((one) => one.offsetParent).map(({ id }) => id));
      assert.ok(ids.includes("save"));
      for (const id of ids) assert.ok(await isInView(tab, `#${id}`), `${id}, at ${width}, in ${mode} mode`);
    }
  }
});

scenario("a ledge is linked by a one-way drop, which the floor lists as incoming", async (project) => {
  const tab = await project.start("view", DEPOT);
  await tab.lua("waypoints.unlink(20, 33)");
  await until("they are unlinked", async () => !(await linked(tab, 20, 33)));
  await tab.page.keyboard.press("Escape");
  await tab.click((await find(tab, 20)).pos);
  await tab.click((await find(tab, 33)).pos, "Shift");
  await tab.shows("#toast", /one way only, by a drop from waypoint 20 to 33/);
  assert.ok((await linked(tab, 20, 33)) && !(await linked(tab, 33, 20)));
  await tab.click((await find(tab, 33)).pos);
  await tab.shows("#incoming", /drop from 20/);
});

scenario("a deleted waypoint is not generated again", async (project) => {
  const tab = await project.start("view", DEPOT);
  const { pos } = await find(tab, 16);
  await tab.click(pos);
  await tab.page.keyboard.press("Delete");
  await tab.lacks(WAYPOINT, pos);
  await tab.page.click("#generate");
  await tab.shows("#toast", /The graph has/);
  const gaps = (await tab.waypoints()).map((other) => Math.hypot(...other.pos.map((at, axis) => at - pos[axis])));
  assert.ok(Math.min(...gaps) > 1);
});

scenario("closed links and a waypoint with no links are told in the page", async (project) => {
  const tab = await project.start("view", DEPOT);
  await tab.lua("for _, other in ipairs({ 15, 35, 36 }) do waypoints.unlink(16, other) end");
  await until("one link is left", async () => (await find(tab, 16)).links.length === 1);
  await tab.page.keyboard.press("Escape");
  await tab.click((await find(tab, 16)).pos);
  await tab.page.click("#links button");
  await tab.shows("#toast", /Waypoint 16 has no links/);
  project.write("config/waypost.toml", "classes.human.jump = 0");
  await tab.shows("#warnings", /11 of \d+ are broken/);
  await tab.page.click("#dismiss-warnings");
  assert.ok(await tab.page.isHidden("#warnings"));
});

scenario("the page says why the walker died, and what a recording has left cut off", async (project) => {
  const rows = Array.from({ length: 9 }, () => ".........@.........\n").join("");
  project.write("two.map", `type octile\nheight 9\nwidth 19\nmap\n${rows}`);
  const tab = await project.start("record", "two.map");
  const [x] = await until("there is a walker", async () => (await walker(tab)).length && walker(tab));
  await tab.lua("bots.all()[1]:kill('it was shot')");
  await tab.shows("#warnings", /the walker starts again, since it was shot/);
  await tab.lua(`waypoints.add({ ${x < 9 ? 15 : 3}, 4, 0 })`);
  await tab.page.click("#record");
  await tab.page.keyboard.press("m");
  await until("two are placed", async () => (await tab.waypoints()).length >= 2);
  await tab.page.click("#stop");
  await tab.shows("#warnings", /no links join/);
});
