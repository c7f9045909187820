// Pieces of a picture of the recording, fetched as they come into the window and then kept.

import { address, request } from "./api.js";
import { announce } from "./events.js";
import { sheet } from "./sheet.js";
import { viewport } from "./viewport.js";

/** @import { Span } from "./types.js" */

const MOST_KEPT = 150;
const RETRY_MS = 3000;

/** @template Content */
export class Tiles {
  /** @type {Map<string, Content | null>} By address, the oldest first. Null while on its way. */
  #kept = new Map();
  #name;
  #decode;

  /**
   * @param {string} name What to ask the server for.
   * @param {(response: Response) => Promise<Content>} decode
   */
  constructor(name, decode) {
    this.#name = name;
    this.#decode = decode;
  }

  /**
   * The tiles of `seconds` each that lie in the window and have arrived. The others are fetched.
   * @param {number} seconds
   */
  visible(seconds) {
    for (const { url } of this.#grid(seconds)) if (!this.#kept.has(url)) this.#fetch(url);
    return this.kept(seconds);
  }

  /**
   * As `visible`, but nothing is fetched.
   * @param {number} seconds
   * @returns {(Span & { content: Content })[]}
   */
  kept(seconds) {
    return this.#grid(seconds).flatMap(({ url, start, end }) => {
      const content = this.#kept.get(url);
      return content ? [{ start, end, content }] : [];
    });
  }

  /** @param {number} seconds */
  #grid(seconds) {
    const first = Math.floor(viewport.start / seconds);
    return Array.from({ length: Math.ceil(viewport.end / seconds) - first }, (_, n) => {
      const span = { start: (first + n) * seconds, end: (first + n + 1) * seconds };
      return { ...span, url: address(this.#name, { recording: sheet.recording, ...span }) };
    });
  }

  /** @param {string} url */
  async #fetch(url) {
    this.#kept.set(url, null);
    for (const old of [...this.#kept.keys()].slice(0, -MOST_KEPT)) this.#kept.delete(old);
    try {
      this.#kept.set(url, await this.#decode(await request(url)));
      announce("signal");
    } catch (error) {
      setTimeout(() => this.#kept.delete(url), RETRY_MS);
      throw error;
    }
  }
}
