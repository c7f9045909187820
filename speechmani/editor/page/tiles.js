// Pieces of a picture of the recording, fetched as they come into the window and then kept.

import { annotation } from "./annotation.js";
import { address, request } from "./api.js";
import { announce } from "./events.js";
import { viewport } from "./viewport.js";

/** @import { Span } from "./types.js" */

const MOST_KEPT = 150;
const RETRY_MS = 3000;
/** No others wait in line, so a tile that leaves the window before its turn is never asked for. */
const MOST_ON_THEIR_WAY = 2;

/** @template Content */
export class Tiles {
  /** @type {Map<string, Content | null>} By address, the oldest first. Null while on its way. */
  #kept = new Map();
  #onTheirWay = 0;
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
    const missing = this.#grid(seconds).filter(({ url }) => !this.#kept.has(url));
    for (const { url } of missing.slice(0, MOST_ON_THEIR_WAY - this.#onTheirWay)) this.#fetch(url);
    return this.kept(seconds);
  }

  /**
   * Whether every tile of the window has arrived.
   * @param {number} seconds
   */
  isComplete(seconds) {
    return this.kept(seconds).length === this.#grid(seconds).length;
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
      return { ...span, url: address(this.#name, { recording: annotation.recording, ...span }) };
    });
  }

  /** @param {string} url */
  async #fetch(url) {
    this.#kept.set(url, null);
    for (const old of [...this.#kept.keys()].slice(0, -MOST_KEPT)) this.#kept.delete(old);
    this.#onTheirWay++;
    try {
      this.#kept.set(url, await this.#decode(await request(url)));
    } catch (error) {
      setTimeout(() => this.#kept.delete(url), RETRY_MS);
      throw error;
    } finally {
      this.#onTheirWay--;
      announce("signal");
    }
  }
}
