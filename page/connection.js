// The socket. A request is kept until it is answered, and is sent again after a break. While waypost
// itself cannot be reached, none is taken: it may have ended, and a new one has another address.

import { byId, setText, toast } from "./dom.js";
import { decode } from "./messages.js";
import { changed, facts, state } from "./state.js";

/** @import { Answer } from "./messages.js" */

const RETRY_MS = 500;
const PROBE_MS = 2000;
const LONGEST_REQUEST = 64000;
const page = Math.floor(Math.random() * 2 ** 52);

/** @type {Map<number, { text: string, resolve: (answer: Answer) => void }>} */
const unanswered = new Map();
/** @type {WebSocket | undefined} */
let socket;
let asked = 0;
/** Whether the page's own address answered, when the socket last closed. */
let isReachable = true;

export function connect() {
  socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    isReachable = true;
    byId("offline").hidden = true;
    unanswered.forEach(({ text }) => send(text));
    changed("connection");
  };
  socket.onclose = async () => {
    isReachable = await fetch(location.href, { method: "HEAD", signal: AbortSignal.timeout(PROBE_MS) }).then(
      (response) => response.ok,
      () => false,
    );
    showOffline();
    setTimeout(connect, RETRY_MS);
  };
  socket.onmessage = ({ data }) => {
    const message = decode(data);
    if (message.number === undefined) {
      state.latest.set(message.name, message);
      if (message.facts?.error) toast(message.facts.error, { isBad: true });
      changed(message.name);
      if (!["frame", "status", "log"].includes(message.name)) changed("parts");
    } else {
      unanswered.get(message.number)?.resolve(message.facts);
      unanswered.delete(message.number);
    }
  };
  onbeforeunload = (event) => {
    if (unanswered.size > 0 || facts("status")?.unsaved) event.preventDefault();
  };
}

function showOffline() {
  const status = facts("status");
  const sentences = isReachable
    ? ["Not connected to waypost, which is still running. Edits are sent when the connection is back."]
    : [
        "Not connected to waypost, which may have ended. Nothing can be edited.",
        status?.unsaved && !status.draftFailure ? "Its next start offers the unsaved edits that reached it." : "",
        unanswered.size > 0 ? `Requests that may not have reached it: ${unanswered.size}.` : "",
      ];
  setText("offline", sentences.filter(Boolean).join(" "));
  byId("offline").hidden = false;
}

/** @type {(text: string) => void} */
function send(text) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(text);
}

/** For what is of no use later. @type {(request: unknown) => void} */
export const tell = (request) => send(JSON.stringify({ ask: request }));

/**
 * Shows whatever the answer has to say.
 * @param {unknown} request
 * @param {string} [meanwhile] What to show until then.
 * @returns {Promise<Answer>}
 */
export async function ask(request, meanwhile) {
  const number = ++asked;
  const text = JSON.stringify({ ticket: [page, number], ask: request });
  if (meanwhile) toast(meanwhile, { stays: true });
  /** @type {Answer} */
  const answer = await new Promise((resolve) => {
    if (text.length > LONGEST_REQUEST) return resolve({ error: "That is too long to send." });
    if (!isReachable) return resolve({ error: "That was not done, since waypost cannot be reached." });
    unanswered.set(number, { text, resolve });
    send(text);
  });
  toast(answer.error ?? answer.text, { isBad: Boolean(answer.error) });
  return answer;
}
