/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string} Child */

/**
 * Strings become text, never markup.
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {E}
 */
export function fill(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) {
      node.removeAttribute(name);
    } else {
      node.setAttribute(name, value === true ? "" : String(value));
    }
  }
  node.append(...children);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Child} label
 * @param {() => unknown} action
 * @param {Attributes} attributes
 * @returns {HTMLButtonElement}
 */
export function button(label, action, attributes = {}) {
  const node = html("button", { type: "button", title: attributes["aria-label"], ...attributes }, label);
  node.addEventListener("click", action);
  return node;
}

/**
 * Leaves text that is already right alone, so that it stays selected and is not read out again.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) {
    node.textContent = text;
  }
}

/**
 * Keeps one view for each item in `list`, in order. Views are moved only if they must be, and the focus goes with them.
 * @template Item
 * @template {{node: HTMLElement, close?: () => void}} View
 * @param {HTMLElement} list
 * @param {Map<string, View>} views
 * @param {Map<string, Item>} items
 * @param {(item: Item) => View} make
 */
export function reconcile(list, views, items, make) {
  const focused = document.activeElement;
  for (const [key, view] of views) {
    if (!items.has(key)) {
      view.close?.();
      view.node.remove();
      views.delete(key);
    }
  }
  [...items].forEach(([key, item], index) => {
    const view = views.get(key) ?? make(item);
    views.set(key, view);
    if (list.children[index] !== view.node) {
      list.insertBefore(view.node, list.children[index] ?? null);
    }
  });
  if (focused instanceof HTMLElement && focused.isConnected) {
    focused.focus({ preventScroll: true });
  }
}

/**
 * Runs `action` again and again with a pause between, while the page is in sight and until `signal` says stop. A
 * failure is only a reason to try again: the header tells when the service is out of reach.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} action
 */
export async function repeat(milliseconds, signal, action) {
  while (!signal.aborted) {
    const failed =
      document.hidden ||
      (await action().then(
        () => false,
        () => true,
      ));
    await new Promise((resolve) => setTimeout(resolve, failed ? Math.max(milliseconds, 500) : milliseconds));
  }
}
