// DOM construction. Strings become text nodes, so users' text is never parsed as HTML.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...omitEmpty(children));
  return element;
}

/** @param {Child[]} children */
function omitEmpty(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * Replaces the children, and restores the focus to the element with the same id.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function replaceChildren(parent, ...children) {
  const focusedId = parent.contains(document.activeElement) && document.activeElement?.id;
  parent.replaceChildren(...omitEmpty(children));
  if (focusedId) {
    document.getElementById(focusedId)?.focus({ preventScroll: true });
  }
}

/**
 * Shows plots that the server has escaped. It keeps each unchanged part, since laying out the text of
 * the axes takes most of the time.
 * @param {Element} parent
 * @param {string} html
 */
export function updatePlots(parent, html) {
  const plots = [...createElement("template", { innerHTML: html }).content.children];
  if (plots.length !== parent.children.length) {
    parent.replaceChildren(...plots);
    return;
  }
  [...parent.children].forEach((shown, index) => {
    const parts = [...plots[index].children];
    if (!shown.cloneNode().isEqualNode(plots[index].cloneNode()) || parts.length !== shown.children.length) {
      shown.replaceWith(plots[index]);
    } else {
      [...shown.children].forEach((part, i) => part.isEqualNode(parts[i]) || part.replaceWith(parts[i]));
    }
  });
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {string} [className]
 */
export function createButton(text, onclick, className = "") {
  return createElement("button", { type: "button", onclick, className }, text);
}

/**
 * @param {string} text
 * @param {HTMLElement} control
 */
export function createField(text, control) {
  return createElement("label", { className: "field" }, createElement("span", {}, text), control);
}

/**
 * @param {[value: string, text: string][]} options
 * @param {{id?: string, ariaLabel?: string, value?: string, onchange?: () => void}} [properties]
 * @returns {HTMLSelectElement}
 */
export function createSelect(options, properties = {}) {
  const select = createElement("select", {}, ...options.map(([value, text]) => new Option(text, value)));
  return Object.assign(select, properties);
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function createDiv(className, ...children) {
  return createElement("div", { className }, ...children);
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function createParagraph(className, ...children) {
  return createElement("p", { className }, ...children);
}

/**
 * @param {string} label
 * @param {HTMLElement[]} sections
 */
export function createTable(label, ...sections) {
  return createElement(
    "div",
    { className: "scroll", tabIndex: 0, role: "region", ariaLabel: label },
    createElement("table", {}, ...sections),
  );
}

/** A live region for the outcome of an action. */
export class StatusMessage {
  element = createElement("p", { className: "message", role: "status" });
  #isBusy = false;

  /**
   * @param {string} text
   * @param {"" | "success" | "error" | "loading"} [kind]
   */
  show(text, kind = "") {
    this.element.className = `message ${kind}`;
    this.element.textContent = text;
  }

  /**
   * Runs `action` unless another is in progress, so that a double click acts once. It shows the text
   * that `action` returns, or its error.
   * @param {string} busyText
   * @param {() => Promise<string | void>} action
   */
  async runAction(busyText, action) {
    if (this.#isBusy) {
      return;
    }
    this.#isBusy = true;
    this.show(busyText, "loading");
    try {
      this.show((await action()) ?? "", "success");
    } catch (error) {
      this.show(getErrorMessage(error), "error");
    }
    this.#isBusy = false;
  }
}

/** @param {unknown} error */
export function getErrorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}
