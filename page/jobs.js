// The banner for work in the background, and the toast that says how a generation or a check has ended.

import { request } from "./connection.js";
import { byId, setText, toast } from "./dom.js";
import { dataOf, on } from "./state.js";

/** A job that ends sooner than this shows no banner. */
const BANNER_DELAY_SECONDS = 0.2;

/** @type {number | undefined} */
let outcomesSeen;

byId("cancel-job").onclick = () => request("cancel");

on(["status"], () => {
  const status = dataOf("status");
  if (!status) return;
  const [job] = status.jobs;
  byId("job").hidden = !job || job.seconds < BANNER_DELAY_SECONDS;
  if (job) {
    setText("job-text", `${job.task.charAt(0).toUpperCase()}${job.task.slice(1)}…`);
    byId("job-bar").setAttribute("value", String(job.share));
  }

  const { count, answer } = status.outcomes;
  if (outcomesSeen !== undefined && count !== outcomesSeen) {
    toast(answer.error ?? answer.text, { isError: Boolean(answer.error) });
  }
  outcomesSeen = count;
});
