// The socket. A request is kept until it is answered, and is sent again after a break.

import { byId, toast } from "./dom.js";
import { decode } from "./messages.js";
import { changed, state } from "./state.js";

/** @import { Answer } from "./messages.js" */

const RETRY_MS = 500;
const LONGEST_REQUEST = 64000;
const page = Math.floor(Math.random() * 2 ** 52);

/** @type {Map<number, { text: string, resolve: (answer: Answer) => void }>} */
const unanswered = new Map();
/** @type {WebSocket | undefined} */
let socket;
let asked = 0;

export function connect() {
  socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    byId("offline").hidden = true;
    unanswered.forEach(({ text }) => send(text));
    changed("connection");
  };
  socket.onclose = () => {
    byId("offline").hidden = false;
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
    if (unanswered.size > 0 && socket?.readyState !== WebSocket.OPEN) event.preventDefault();
  };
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
    unanswered.set(number, { text, resolve });
    send(text);
  });
  toast(answer.error ?? answer.text, { isBad: Boolean(answer.error) });
  return answer;
}
