// A test with a new project and a browser, and what the tests ask of a page.

import { after, test } from "node:test";
import { launch, Project } from "./harness.js";

export const DEPOT = "maps/depot.gltf";

const browser = await launch();
after(() => browser.close());

export function scenario(name, body) {
  test(name, async () => {
    const project = new Project(browser);
    try {
      await body(project);
    } finally {
      await project.close();
    }
  });
}

/** The page's position for one on the depot. */
export const onDepot = (x, y, z) => [x - 18, 13 - z, y - 3];

export const find = async (tab, id) => (await tab.waypoints()).find((waypoint) => waypoint.id === id);
export const linked = async (tab, from, to) => (await find(tab, from)).links.some(([id]) => id === to);
export const walker = async (tab) => (await tab.dataOf("status"))?.walker?.slice(1, -1).split(",").map(Number) ?? [];
export const isRed = (red, green, blue) => red > 130 && green < 70 && blue < 70;
