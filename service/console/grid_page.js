import { html, reconcile, repeat, setText } from "./dom.js";
import { playStills } from "./player.js";
import { StateBadge } from "./readings.js";
import { call } from "./service.js";

/** @typedef {import("./service.js").Summary} Summary */

class Tile {
  /** @param {string} name */
  constructor(name) {
    this.life = new AbortController();
    this.state = new StateBadge();
    this.size = html("span", { class: "quiet" });
    this.node = html(
      "a",
      { class: "tile", href: `#/streams/${name}` },
      playStills(name, 1000, this.life.signal),
      html("div", { class: "row" }, html("h2", {}, name), this.size, this.state.node),
      this.state.reason,
    );
  }

  /** @param {Summary} summary */
  show(summary) {
    this.state.show(summary);
    setText(this.size, summary.picture ? `${summary.picture.width} × ${summary.picture.height}` : "");
  }

  close() {
    this.life.abort();
  }
}

/**
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
export function gridPage(signal) {
  const grid = html("div", { class: "grid" });
  /** @type {Map<string, Tile>} */
  const tiles = new Map();
  /** @param {Summary[]} streams */
  const show = (streams) => {
    grid.dataset.empty = "There are no streams yet.";
    reconcile(grid, tiles, new Map(streams.map((it) => [it.name, it])), (it) => new Tile(it.name));
    for (const stream of streams) {
      tiles.get(stream.name)?.show(stream);
    }
  };
  repeat(1000, signal, () => call("streams.list").then((streams) => show(signal.aborted ? [] : streams)));
  signal.addEventListener("abort", () => show([]));
  return html("section", {}, html("h1", {}, "Streams"), grid);
}
