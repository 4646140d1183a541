import { button, fill, html, setText, svg } from "./dom.js";
import { Control } from "./fields.js";
import { explain } from "./service.js";

/** @typedef {import("./service.js").Values} Values */

/**
 * @param {string} label
 * @param {string} outline
 * @param {() => unknown} action
 * @returns {HTMLButtonElement}
 */
function iconButton(label, outline, action) {
  const icon = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: outline }));
  return button(icon, action, { class: "icon", "aria-label": label });
}

/**
 * @typedef {object} Actions
 * @property {(values: Values) => Promise<unknown>} update
 * @property {() => Promise<unknown>} remove
 * @property {(step: number) => Promise<unknown>} [move]
 * @property {() => void} [draw]
 */

/** One filter of a chain, or one that is yet to be added because it lacks a value. */
export class FilterCard {
  /**
   * @param {string} id
   * @param {import("./service.js").FilterType} type
   * @param {Actions} actions
   */
  constructor(id, type, actions) {
    this.actions = actions;
    /** @type {Values} changes that wait for the one before to be answered */
    this.unsent = {};
    this.isSending = false;
    this.error = html("p", { class: "error", role: "alert" });
    this.controls = new Map(
      type.parameters.map((it) => [it.name, new Control(it, (value) => this.change({ [it.name]: value }))]),
    );
    this.enabled = html("input", {
      type: "checkbox",
      role: "switch",
      "aria-label": `Use ${id}`,
      title: "Use or bypass",
    });
    this.enabled.addEventListener("change", () => this.change({ enabled: this.enabled.checked }));
    this.draw = button("Draw", () => actions.draw?.(), {
      class: "small",
      "aria-label": `Draw ${id} on the picture`,
      hidden: true,
    });
    const defaults = Object.fromEntries(type.parameters.map((it) => [it.name, null]));
    const tools = [
      this.draw,
      iconButton(`Reset ${id}`, "M3 8a5 5 0 1 0 1.6-3.7M4 1.8v3h3", () => this.change(defaults)),
      iconButton(`Move ${id} up`, "M4 10l4-4 4 4", () => this.attempt(actions.move?.(-1))),
      iconButton(`Move ${id} down`, "M4 6l4 4 4-4", () => this.attempt(actions.move?.(1))),
    ];
    const name = html("h3", { title: type.summary }, id, id.startsWith(type.name) ? "" : html("small", {}, type.name));
    this.node = html(
      "li",
      { class: actions.move ? "filter" : "filter draft", "data-id": id },
      html(
        "div",
        { class: "row" },
        actions.move ? this.enabled : "",
        name,
        ...(actions.move ? tools : []),
        iconButton(`Remove ${id}`, "M4 4l8 8M12 4l-8 8", () => this.attempt(actions.remove())),
      ),
      this.error,
      ...[...this.controls.values()].map((control) => control.node),
    );
  }

  /** @param {Values} values */
  show(values) {
    if (!this.isSending) {
      this.enabled.checked = values.enabled !== false;
      this.node.classList.toggle("bypassed", values.enabled === false);
      for (const [name, control] of this.controls) {
        control.show(values[name]);
      }
    }
  }

  /**
   * @param {boolean} canDraw
   * @param {boolean} isDrawing
   */
  showDrawing(canDraw, isDrawing) {
    fill(this.draw, { hidden: !canDraw, "aria-pressed": String(isDrawing) });
  }

  /**
   * A drag makes changes faster than they are answered, so only the latest is sent each time.
   * @param {Values} values
   */
  async change(values) {
    Object.assign(this.unsent, values);
    while (!this.isSending && Object.keys(this.unsent).length > 0) {
      const sent = this.unsent;
      this.unsent = {};
      this.isSending = true;
      await this.attempt(this.actions.update(sent), Object.keys(sent));
      this.isSending = false;
    }
  }

  /**
   * @param {Promise<unknown> | undefined} request
   * @param {string[]} names of the parameters that it changes
   */
  async attempt(request, names = []) {
    fill(this.node, { "aria-busy": "true" });
    const { field, text } = (await request?.then(() => undefined, explain)) ?? { field: "", text: "" };
    fill(this.node, { "aria-busy": false });
    for (const name of names) {
      this.controls.get(name)?.complain("");
    }
    const culprit = this.controls.get(field) ?? (names.length === 1 ? this.controls.get(names[0]) : undefined);
    culprit?.complain(text);
    setText(this.error, culprit ? "" : text);
  }
}
