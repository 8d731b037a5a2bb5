// A project folder, a running waypost, and Chromium's tabs on it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const { WAYPOST = path.resolve("target/debug/waypost"), CHROMIUM = "/usr/bin/chromium" } = process.env;

const PATIENCE_MS = 60000;

const isComplaint = (line) => line.type() === "error" || /WebGL:|GL_INVALID/.test(line.text());

export const launch = () =>
  chromium.launch({
    executablePath: CHROMIUM,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"],
  });

export async function until(what, condition) {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await new Promise((done) => setTimeout(done, 30))) {
    const value = await condition();
    if (value) return value;
  }
  assert.fail(`gave up waiting until ${what}`);
}

export class Project {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "waypost-"));
  complaints = [];
  pages = [];

  constructor(browser) {
    this.browser = browser;
    this.run("new", ".");
  }

  run = (...words) => execFileSync(WAYPOST, words, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  read = (name) => fs.readFileSync(path.join(this.folder, name), "utf8");
  write = (name, text) => fs.writeFileSync(path.join(this.folder, name), text);

  async start(...words) {
    this.child = spawn(WAYPOST, [...words, "--no-open"], { cwd: this.folder, stdio: ["ignore", "pipe", "ignore"] });
    this.ended = once(this.child, "exit");
    const first = once(readline.createInterface(this.child.stdout), "line");
    [this.address] = await Promise.race([
      first,
      this.ended.then(([code]) => (code === 0 ? first : assert.fail("waypost has ended"))),
    ]);
    return this.open();
  }

  async open() {
    const context = await this.browser.newContext({ viewport: this.viewport ?? { width: 1100, height: 640 } });
    const page = await context.newPage();
    this.pages.push(page);
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.complaints.push(error.stack));
    page.on(
      "console",
      (line) => isComplaint(line) && !this.isExpected?.(line.text()) && this.complaints.push(line.text()),
    );
    await this.prepare?.(page);
    await page.goto(this.address);
    await until(
      "the level is drawn",
      async () => (assert.deepEqual(this.complaints, []), page.evaluate(() => document.body.dataset.drawn)),
    );
    return new Tab(page);
  }

  async kill() {
    this.child.kill("SIGKILL");
    await this.ended;
  }

  async close() {
    await Promise.all(this.pages.map((page) => page.context().close()));
    this.child?.kill("SIGKILL");
    await this.ended;
    fs.rmSync(this.folder, { recursive: true });
    assert.deepEqual(this.complaints, []);
  }
}

class Tab {
  constructor(page) {
    this.page = page;
  }

  dataOf = (name) => this.page.evaluate(async (name) => (await import("./state.js")).dataOf(name), name);
  waypoints = async () => (await this.dataOf("graph"))?.waypoints ?? [];
  shows = (selector, pattern) =>
    until(
      `${selector} shows ${pattern}`,
      async () => (await this.page.isVisible(selector)) && pattern.test(await this.page.innerText(selector)),
    );

  /** The pixel of the window at which a position of the page's is drawn. */
  pixelOf = (pos) =>
    this.page.evaluate(async (pos) => {
      const [x, y] = (await import("./camera.js")).project(pos);
      return [x, y + document.getElementById("scene").getBoundingClientRect().top];
    }, pos);

  async click(pos, key) {
    if (key) await this.page.keyboard.down(key);
    await this.page.mouse.click(...(await this.pixelOf(pos)));
    if (key) await this.page.keyboard.up(key);
  }

  async hold(key, what, condition) {
    await this.page.keyboard.down(key);
    await until(what, condition);
    await this.page.keyboard.up(key);
  }

  async lua(source) {
    await this.page.fill("#entry", source);
    await this.page.press("#entry", "Enter");
  }

  /** How many pixels of the scene have a color, in all or round a position. */
  async count(color, pos, reach = 9) {
    const [x, y] = pos ? await this.pixelOf(pos) : [];
    const clip = pos
      ? { x: x - reach, y: y - reach, width: 2 * reach, height: 2 * reach }
      : await this.page.locator("#scene").boundingBox();
    const showWords = (value) =>
      this.page.$$eval("main > :not(#scene)", (all, value) => all.forEach((one) => (one.style.opacity = value)), value);
    await showWords(0);
    const { data } = PNG.sync.read(await this.page.screenshot({ clip }));
    await showWords(1);
    const wanted = typeof color === "string" && Buffer.from(color.slice(1), "hex");
    const matches = wanted ? (...rgb) => rgb.every((value, index) => Math.abs(value - wanted[index]) < 10) : color;
    let count = 0;
    for (let at = 0; at < data.length; at += 4) count += matches(data[at], data[at + 1], data[at + 2]);
    return count;
  }

  draws = (color, pos, least = 5) => until(`${color} is drawn`, async () => (await this.count(color, pos)) >= least);
  lacks = (color, pos) => until(`${color} is gone`, async () => (await this.count(color, pos)) === 0);
}
