// DOM helpers. Elements are never created from markup, so user text cannot inject HTML.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {string} id */
export function getElement(id) {
  return getTypedElement(id, HTMLElement);
}

/**
 * @template {Element} Type
 * @param {string} id
 * @param {new () => Type} type
 */
export function getTypedElement(id, type) {
  const node = document.getElementById(id);
  if (!(node instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return node;
}

/**
 * Sets `aria-disabled`, which unlike `disabled` keeps the keyboard focus.
 * @param {HTMLElement} button
 * @param {boolean} available
 */
export function setAvailable(button, available) {
  button.setAttribute("aria-disabled", String(!available));
}

/**
 * Returns a string such as "1,024 inferences".
 * @param {number} count
 * @param {string} singular
 * @param {string} plural
 */
export function formatCount(count, singular, plural = `${singular}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;
}
