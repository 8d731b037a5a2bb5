// All text goes into the page as text, never as markup.

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** For inputs, selects and buttons. @type {(id: string) => HTMLInputElement} */
export const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, fields: Partial<HTMLElementTagNameMap[Tag]>, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]} */
export function element(tag, fields, ...children) {
  const made = Object.assign(document.createElement(tag), fields);
  made.append(...children);
  return made;
}

/** Leaves text that is the same alone, so that it can be selected. @type {(id: string, text: string) => void} */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @type {(share: number) => string} */
export const percent = (share) => `${(Math.floor(share * 1000) / 10).toFixed(1)}%`;

let toastTimer = 0;

/** With no text, takes the last one away. @type {(text?: string, options?: { isBad?: boolean, stays?: boolean }) => void} */
export function toast(text, { isBad = false, stays = false } = {}) {
  const box = Object.assign(byId("toast"), { textContent: text ?? "", hidden: !text, className: isBad ? "bad" : "" });
  clearTimeout(toastTimer);
  if (!stays) toastTimer = setTimeout(() => (box.hidden = true), isBad ? 10000 : 5000);
}
