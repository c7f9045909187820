// Requests to the server. Addresses are relative, so each carries the token in the page's own.

/** The status of a request that got no answer. */
export const NO_ANSWER = 0;
export const FORBIDDEN = 403;

export class RequestError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @typedef {Record<string, string | number | undefined>} Query */

/**
 * @param {string} name
 * @param {Query} query
 */
export function address(name, query) {
  const pairs = Object.entries(query).map(([key, value]) => [key, String(value)]);
  return `api/${name}?${new URLSearchParams(pairs)}`;
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new RequestError(NO_ANSWER, "The connection to speechmani is lost.");
  });
  if (!response.ok) throw new RequestError(response.status, await response.text());
  return response;
}

/**
 * @param {string} name
 * @param {Query} [query]
 */
export async function get(name, query = {}) {
  return (await request(address(name, query))).json();
}

/**
 * @param {string} name
 * @param {object} content
 */
export async function post(name, content) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify(content);
  return (await request(`api/${name}`, { method: "POST", headers, body })).json();
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
