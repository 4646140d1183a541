import { Chain } from "./chain.js";
import { button, html, repeat, setText } from "./dom.js";
import { play } from "./player.js";
import { Plot, Results, StateBadge } from "./readings.js";
import { Regions } from "./regions.js";
import { call, explain, getToken, listen } from "./service.js";

/** @typedef {import("./service.js").Stats} Stats */

/**
 * @param {string} stream
 * @returns {HTMLElement[]} as plain text if they need a token, which a link cannot carry
 */
function addresses(stream) {
  return ["snapshot.jpg", "stream.mjpg", "stream.mp4"].map((file) =>
    getToken()
      ? html("code", {}, `/streams/${stream}/${file}`)
      : html("a", { href: `streams/${stream}/${file}` }, file),
  );
}

/**
 * @param {Stats["outputs"][number]} output
 * @returns {HTMLElement}
 */
function outputLine(output) {
  const badge = new StateBadge();
  badge.show(output, `${output.id}: ${output.state}`);
  return html("li", {}, badge.node, badge.reason);
}

/**
 * @param {string} stream
 * @param {import("./service.js").FilterType[]} catalogue
 * @param {boolean} canSteer
 * @param {AbortSignal} signal
 * @returns {HTMLElement}
 */
export function streamPage(stream, catalogue, canSteer, signal) {
  const state = new StateBadge();
  const size = html("span", { class: "quiet" });
  const regions = new Regions();
  const screen = html("div", { class: "screen" }, play(stream, signal), regions.node);
  const [rate, delay, drops] = [new Plot("Rate", "fps"), new Plot("Delay", "ms"), new Plot("Drops", "a second")];
  const results = new Results();
  const outputs = html("ul", { class: "outputs", "aria-label": "Outputs" });
  const chain = new Chain(stream, catalogue, canSteer, regions);

  /** @type {{count: number, time: number} | undefined} */
  let dropped;
  /** @param {Stats} stats */
  const show = (stats) => {
    state.show(stats);
    const now = { count: stats.frames_dropped, time: performance.now() / 1000 };
    rate.add(stats.fps);
    delay.add(stats.latency_ms.p50);
    drops.add(dropped ? Math.max(0, now.count - dropped.count) / (now.time - dropped.time) : 0);
    dropped = now;
    outputs.replaceChildren(...stats.outputs.map(outputLine));
    if (stats.picture) {
      setText(size, `${stats.picture.width} × ${stats.picture.height}`);
    }
  };
  const fail = (/** @type {unknown} */ failure) => state.show({ state: "unknown", error: explain(failure).text });
  repeat(1000, signal, () => Promise.all([call("stats", { stream }).then(show, fail), chain.refresh()]));
  repeat(1000, signal, () => listen(stream, signal, (event) => results.hear(event)));
  repeat(200, signal, async () => {
    results.render(chain.filters);
    const picture = screen.firstElementChild;
    screen.style.setProperty("--shape", String((picture?.clientWidth || 16) / (picture?.clientHeight || 9)));
  });

  const remove = async () => {
    if (confirm(`Remove ${stream}? Its recordings stay.`)) {
      await call("streams.remove", { name: stream }).then(() => location.assign("#/"), fail);
    }
  };
  return html(
    "div",
    { class: "stream" },
    html(
      "section",
      { class: "watch" },
      html("div", { class: "row" }, html("h1", {}, html("a", { href: "#/" }, "Streams"), stream), size, state.node),
      state.reason,
      html("div", { class: "stage" }, screen),
    ),
    chain.node,
    html(
      "section",
      { class: "facts", "aria-label": "Readings" },
      html("div", { class: "plots" }, rate.node, delay.node, drops.node),
      results.node,
      outputs,
      html(
        "div",
        { class: "row addresses" },
        ...addresses(stream),
        button("Remove stream", remove, { class: "small", hidden: !canSteer }),
      ),
    ),
  );
}
