// Keeping a view's tokens as they are in the files, while the model and other programs change them.

import { post } from "./api.js";
import { on, oneAtATime } from "./events.js";
import { patchedToken } from "./intervals.js";
import { outbox, unsavedPatches } from "./outbox.js";
import { status } from "./status.js";
import { currentView } from "./views.js";

/** @import { Token } from "./types.js" */

/**
 * @param {import("./views.js").ViewName} view
 * @param {() => Token[]} shown
 * @param {(tokens: Token[]) => void} update Is given the same tokens as they are now.
 * @returns {() => Promise<void>} Brings them up to date at once.
 */
export function keepCurrent(view, shown, update) {
  let revision = -1;
  const refresh = oneAtATime(async () => {
    const asked = shown();
    if (currentView !== view || !asked.length) return;
    /** @type {{ revision: number, tokens: Token[] }} */
    const found = await post("tokens-now", asked);
    const now = shown();
    const isLate =
      found.revision < outbox.savedRevision || asked.some((each, n) => each !== now[n]);
    if (isLate) return void refresh();
    revision = found.revision;
    update(found.tokens.map((token) => patchedToken(token, unsavedPatches(token.recording))));
  });
  on(["view", "outdated"], refresh);
  on(["status"], () => status.latest_change > revision && refresh());
  return refresh;
}
