// Banners for the errors and the warnings that still hold.

import { byId, setText } from "./dom.js";
import { dataOf, on } from "./state.js";

for (const kind of ["error", "warning"]) {
  let lastDismissed = 0;
  const notices = () =>
    dataOf("log")?.notices.filter(({ tone, number }) => tone === kind && number > lastDismissed) ?? [];
  const show = () => {
    byId(`${kind}s`).hidden = notices().length === 0;
    setText(
      `${kind}-text`,
      notices()
        .map(({ text }) => text)
        .join("\n"),
    );
  };
  byId(`dismiss-${kind}s`).onclick = () => {
    lastDismissed = notices().at(-1)?.number ?? lastDismissed;
    show();
  };
  on(["log"], show);
}
