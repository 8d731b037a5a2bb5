// Unsaved edits: those that an earlier run left, and whether this run's are safe.

import { ask } from "./connection.js";
import { byId, setText } from "./dom.js";
import { facts, on } from "./state.js";

byId("restore").onclick = () => ask("restore");
byId("discard").onclick = () => ask("discard");

on(["status"], () => {
  const { leftDrafts = [], draftFailure } = facts("status") ?? {};
  byId("left").hidden = leftDrafts.length === 0;
  setText("left-text", `An earlier run left unsaved edits in ${leftDrafts.join(", ")}.`);
  byId("unkept").hidden = !draftFailure;
  setText("unkept", `Unsaved edits will be lost when waypost ends. ${draftFailure}`);
});
