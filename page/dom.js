// DOM helpers. All text goes into the page as text, never as markup.

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** `byId` for inputs, selects and buttons. @type {(id: string) => HTMLInputElement} */
export const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, fields: Partial<HTMLElementTagNameMap[Tag]>, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]} */
export function element(tag, fields, ...children) {
  const node = Object.assign(document.createElement(tag), fields);
  node.append(...children);
  return node;
}

/** Sets text only if it has changed, so that a selection in it survives. @type {(id: string, text: string) => void} */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @type {(share: number) => string} */
export const percent = (share) => `${(Math.floor(share * 1000) / 10).toFixed(1)}%`;

let toastTimer = 0;

/** Shows a message. With no text, hides the last message. @type {(text?: string, options?: { isError?: boolean, stays?: boolean }) => void} */
export function toast(text, { isError = false, stays = false } = {}) {
  const box = Object.assign(byId("toast"), { textContent: text ?? "", hidden: !text, className: isError ? "bad" : "" });
  clearTimeout(toastTimer);
  if (!stays) toastTimer = setTimeout(() => (box.hidden = true), isError ? 10000 : 5000);
}
