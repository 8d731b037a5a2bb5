// Banners for unsaved edits that an earlier run left, and for this run's edits if their draft cannot be written.

import { request } from "./connection.js";
import { byId, setText } from "./dom.js";
import { facts, on } from "./state.js";

byId("restore").onclick = () => request("restore");
byId("discard").onclick = () => request("discard");

on(["status"], () => {
  const { leftDrafts = [], draftFailure } = facts("status") ?? {};
  byId("left").hidden = leftDrafts.length === 0;
  setText("left-text", `An earlier run left unsaved edits in ${leftDrafts.join(", ")}.`);
  byId("unkept").hidden = !draftFailure;
  setText("unkept", `Unsaved edits will be lost when waypost ends. ${draftFailure}`);
});
