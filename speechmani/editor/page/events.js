// How one part of the page tells the others that something has changed.

/**
 * @typedef {"window" | "selection" | "intervals" | "recording" | "recordings" | "signal" | "outbox"
 *   | "status" | "view" | "tokens" | "stretch" | "outdated" | "moved" | "text"} Topic
 */

const bus = new EventTarget();

/** @param {Topic} topic */
export function announce(topic) {
  bus.dispatchEvent(new Event(topic));
}

/**
 * @param {Topic[]} topics
 * @param {() => unknown} listener
 */
export function on(topics, listener) {
  for (const topic of topics) bus.addEventListener(topic, listener);
}

/**
 * As `on`, but at most once for each frame that the browser paints.
 * @param {Topic[]} topics
 * @param {() => void} draw
 */
export function drawOn(topics, draw) {
  let isDue = false;
  on(topics, () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      draw();
    });
  });
}

/**
 * A task that never runs twice at once. However often it is asked for meanwhile, it runs once more.
 * @param {() => Promise<unknown>} task
 * @returns {() => Promise<void>} Asks for it, and ends when no more is asked for.
 */
export function oneAtATime(task) {
  /** @type {Promise<void> | null} */
  let running = null;
  let isDue = false;
  const run = async () => {
    try {
      while (isDue) {
        isDue = false;
        await task();
      }
    } finally {
      running = null;
    }
  };
  return () => {
    isDue = true;
    running ??= run();
    return running;
  };
}
