import { fill, svg } from "./dom.js";

/** @typedef {import("./service.js").Values} Values */

/**
 * @param {Values} filter
 * @param {import("./service.js").Size} size of the picture that reaches it
 * @returns {number[][]}
 */
function cornersOf(filter, size) {
  if (Array.isArray(filter.polygon)) {
    return /** @type {number[][]} */ (filter.polygon);
  }
  const width = Number(filter.width ?? size.width - Number(filter.x ?? 0));
  const height = Number(filter.height ?? size.height - Number(filter.y ?? 0));
  const x = Number(filter.x ?? (size.width - width) / 2);
  const y = Number(filter.y ?? (size.height - height) / 2);
  return [
    [x, y],
    [x + width, y],
    [x + width, y + height],
    [x, y + height],
  ];
}

/**
 * Lets a filter's region be drawn on the picture. The picture is always the chain's result, so that nothing which a
 * mask hides can be seen; points are taken back through the filters that follow.
 */
export class Regions {
  constructor() {
    this.outline = svg("polygon");
    this.space = svg("g", {}, this.outline);
    this.node = svg("svg", { class: "regions", preserveAspectRatio: "none", "aria-hidden": "true" }, this.space);
    /** @type {{size: import("./service.js").Size, change: (values: Values) => void} | undefined} */
    this.target = undefined;
    /** @type {DOMPoint | undefined} */
    this.start = undefined;
    this.node.addEventListener("pointerdown", (event) => {
      this.start = this.pointOf(event);
      this.node.setPointerCapture(event.pointerId);
    });
    this.node.addEventListener("pointermove", (event) => this.drag(event, false));
    this.node.addEventListener("pointerup", (event) => this.drag(event, true));
    this.node.addEventListener("pointercancel", () => {
      this.start = undefined;
    });
  }

  /** @param {import("./service.js").Size} size of the chain's result */
  resize({ width, height }) {
    fill(this.node, { viewBox: `0 0 ${width} ${height}` });
  }

  clear() {
    this.node.classList.remove("active");
  }

  /**
   * @param {Values} filter
   * @param {import("./service.js").Station} station
   * @param {(values: Values) => void} change
   */
  edit(filter, station, change) {
    this.target = { size: station, change };
    this.node.classList.add("active");
    fill(this.space, { transform: `matrix(${station.matrix?.join(" ")})` });
    if (!this.start) {
      fill(this.outline, { points: cornersOf(filter, station).join(" ") });
    }
  }

  /**
   * @param {PointerEvent} event
   * @returns {DOMPoint} in the filter's own pixels
   */
  pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.space.getScreenCTM()?.inverse());
    const within = (/** @type {number} */ value, end = 0) => Math.round(Math.min(Math.max(value, 0), end));
    return new DOMPoint(within(x, this.target?.size.width), within(y, this.target?.size.height));
  }

  /**
   * @param {PointerEvent} event
   * @param {boolean} isOver
   */
  drag(event, isOver) {
    const { start, target } = this;
    if (!start || !target) {
      return;
    }
    const end = this.pointOf(event);
    const [x, y] = [Math.min(start.x, end.x), Math.min(start.y, end.y)];
    const region = { x, y, width: Math.abs(end.x - start.x), height: Math.abs(end.y - start.y) };
    fill(this.outline, { points: cornersOf(region, target.size).join(" ") });
    this.start = isOver ? undefined : start;
    // A click is no region.
    if (isOver && Math.min(region.width, region.height) > 2) {
      target.change(region);
    }
  }
}
