// Finding and making elements. Labels and file names enter the page only as text nodes.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [type]
 * @returns {T}
 */
export function find(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`The page lacks ${selector}`);
  return /** @type {T} */ (found);
}

/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * Set attributes. One whose name starts with "--" is a CSS variable.
 * @template {HTMLElement | SVGElement} T
 * @param {T} target
 * @param {Attributes} attributes
 */
export function set(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) target.style.setProperty(name, String(value));
    else target.setAttribute(name, String(value));
  }
  return target;
}

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = set(document.createElement(tag), attributes);
  made.append(...children);
  return made;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 */
export function svgElement(tag, attributes, text = "") {
  const made = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  made.textContent = text;
  return made;
}

/**
 * @param {() => unknown} action
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function button(action, attributes, ...children) {
  const made = element("button", attributes, ...children);
  made.addEventListener("click", action);
  return made;
}

/**
 * Give a canvas one pixel for each of the screen's, and clear it.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @param {string} variable */
export function colour(variable) {
  return getComputedStyle(document.body).getPropertyValue(variable);
}

/**
 * Follow the pointer from a press until it is released.
 * @param {(event: PointerEvent) => void} onMove
 * @param {() => void} [onRelease]
 */
export function followPointer(onMove, onRelease) {
  const following = new AbortController();
  const options = { signal: following.signal };
  const release = () => {
    following.abort();
    onRelease?.();
  };
  addEventListener("pointermove", onMove, options);
  addEventListener("pointerup", release, options);
  addEventListener("pointercancel", release, options);
}
