import { fill, html, reconcile, setText, svg } from "./dom.js";

const samples = 60;

/** The last minute of one figure. */
export class Plot {
  /**
   * @param {string} label
   * @param {string} unit
   */
  constructor(label, unit) {
    /** @type {number[]} */
    this.values = [];
    this.now = html("strong", {}, "–");
    this.area = svg("polygon");
    this.line = svg("polyline");
    const box = { viewBox: `0 -1 ${samples - 1} 22`, preserveAspectRatio: "none", "aria-hidden": "true" };
    this.node = html(
      "figure",
      { class: "plot" },
      html("figcaption", {}, html("span", {}, label), this.now, html("span", {}, unit)),
      svg("svg", box, this.area, this.line),
    );
  }

  /** @param {number} value */
  add(value) {
    this.values = [...this.values, value].slice(-samples);
    const top = Math.max(1, ...this.values) * 1.2;
    const first = samples - this.values.length;
    const points = this.values.map((it, index) => `${first + index},${20 - (20 * it) / top}`).join(" ");
    fill(this.line, { points });
    fill(this.area, { points: `${first},21 ${points} ${samples - 1},21` });
    setText(this.now, value.toFixed(value < 10 && value > 0 ? 1 : 0));
  }
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function inWords(value) {
  if (Array.isArray(value)) {
    return `${value.length} found`;
  }
  if (typeof value === "object" && value !== null) {
    return Object.entries(value)
      .map(([key, part]) => `${key} ${inWords(part)}`)
      .join(", ");
  }
  return typeof value === "number" ? String(Number(value.toPrecision(5))) : String(value ?? "none");
}

/** What the measuring filters found last. */
export class Results {
  constructor() {
    /** @type {Map<string, Record<string, unknown>>} */
    this.latest = new Map();
    /** @type {Map<string, {node: HTMLElement}>} */
    this.rows = new Map();
    this.node = html("dl", { class: "results" });
  }

  /** @param {import("./service.js").ServiceEvent} event */
  hear({ filter, result }) {
    if (filter && result) {
      this.latest.set(filter, result);
    }
  }

  /** @param {import("./service.js").Filter[]} filters those that the chain has now */
  render(filters) {
    const ids = filters.filter((it) => it.enabled && this.latest.has(it.id)).map((it) => it.id);
    reconcile(this.node, this.rows, new Map(ids.map((id) => [id, id])), (id) => ({
      node: html("div", {}, html("dt", {}, id), html("dd")),
    }));
    for (const [id, { node }] of this.rows) {
      const parts = Object.entries(this.latest.get(id) ?? {});
      node.lastElementChild?.replaceChildren(
        ...parts.map(([key, value]) => html("span", {}, html("i", {}, key), inWords(value))),
      );
    }
  }
}

/** A state as a word and a colour, with its reason. */
export class StateBadge {
  constructor() {
    this.node = html("span", { class: "state" });
    this.reason = html("p", { class: "error" });
  }

  /**
   * @param {{state: string, error?: string}} condition
   * @param {string} label
   */
  show({ state, error }, label = state) {
    setText(fill(this.node, { "data-state": state }), label);
    setText(this.reason, error ?? "");
  }
}
