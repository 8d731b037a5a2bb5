// The WebSocket. A request is kept until it is answered, and is sent again after a reconnection. While
// waypost itself cannot be reached, requests are refused: the process may have ended, and a new process
// has another address.

import { byId, setText, toast } from "./dom.js";
import { decode } from "./messages.js";
import { changed, dataOf, state } from "./state.js";

/** @import { Answer } from "./messages.js" */

const RETRY_MS = 500;
const PROBE_MS = 2000;
const MAX_REQUEST_LENGTH = 64000;
const pageId = Math.floor(Math.random() * 2 ** 52);

/** @type {Map<number, { text: string, resolve: (answer: Answer) => void }>} */
const unanswered = new Map();
/** @type {WebSocket | undefined} */
let socket;
let lastRequestNumber = 0;
/** Whether the page's own address answered, when the socket last closed. */
let isReachable = true;

export function connect() {
  socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    isReachable = true;
    byId("offline").hidden = true;
    for (const { text } of unanswered.values()) send(text);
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
  socket.onmessage = (event) => {
    const message = decode(event.data);
    if (message.name === "reload") {
      onbeforeunload = null;
      location.reload();
    } else if (message.number === undefined) {
      state.latest.set(message.name, message);
      if (message.data?.error) toast(message.data.error, { isError: true });
      changed(message.name);
      if (!["frame", "status", "log", "roster", "timeline"].includes(message.name)) changed("parts");
    } else {
      unanswered.get(message.number)?.resolve(message.data);
      unanswered.delete(message.number);
    }
  };
  onbeforeunload = (event) => {
    if (unanswered.size > 0 || dataOf("status")?.unsaved) event.preventDefault();
  };
}

function showOffline() {
  const status = dataOf("status");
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

/** Sends a message that needs no answer, and is dropped while offline. @type {(body: unknown) => void} */
export const notify = (body) => send(JSON.stringify({ ask: body }));

/**
 * Sends a request, and shows the answer's text or error as a toast.
 * @param {unknown} body
 * @param {string} [progressText] What to show until the answer comes.
 * @returns {Promise<Answer>}
 */
export async function request(body, progressText) {
  const number = ++lastRequestNumber;
  const text = JSON.stringify({ request_id: [pageId, number], ask: body });
  toast(progressText, { stays: true });
  /** @type {Answer} */
  const answer = await new Promise((resolve) => {
    if (text.length > MAX_REQUEST_LENGTH) return resolve({ error: "That is too long to send." });
    if (!isReachable) return resolve({ error: "That was not done, since waypost cannot be reached." });
    unanswered.set(number, { text, resolve });
    send(text);
  });
  const message = answer.error ?? answer.text;
  if (message || progressText) toast(message, { isError: Boolean(answer.error) });
  return answer;
}
