// Banners for unsaved edits that an earlier run left, and for this run's edits if their draft cannot be written.

import { request } from "./connection.js";
import { byId, setText } from "./dom.js";
import { dataOf, on } from "./state.js";

byId("restore").onclick = () => request("restore");
byId("discard").onclick = () => request("discard");

on(["status"], () => {
  const { orphanDrafts = [], draftFailure } = dataOf("status") ?? {};
  byId("left").hidden = orphanDrafts.length === 0;
  setText("left-text", `An earlier run left unsaved edits in ${orphanDrafts.join(", ")}.`);
  byId("unkept").hidden = !draftFailure;
  setText("unkept", `Unsaved edits will be lost when waypost ends. ${draftFailure}`);
});
