import { button, html, reconcile } from "./dom.js";
import { FilterCard } from "./filter_card.js";
import { call } from "./service.js";

/** @typedef {import("./service.js").Filter} Filter */
/** @typedef {import("./service.js").FilterType} FilterType */

/** A stream's filters, and the means to change them. */
export class Chain {
  /**
   * @param {string} stream
   * @param {FilterType[]} catalogue
   * @param {boolean} canSteer
   * @param {import("./regions.js").Regions} regions
   */
  constructor(stream, catalogue, canSteer, regions) {
    this.stream = stream;
    this.types = new Map(catalogue.map((type) => [type.name, type]));
    this.regions = regions;
    /** @type {Filter[]} */
    this.filters = [];
    /** @type {import("./service.js").Station[]} */
    this.stations = [];
    /** @type {Map<string, FilterCard>} */
    this.cards = new Map();
    /** @type {string | undefined} the id of the filter whose region is being drawn */
    this.drawing = undefined;
    this.changes = 0;
    this.list = html("ol", { class: "filters", "data-empty": "No filters: the picture passes as it is." });
    this.drafts = html("ol", { class: "filters" });
    const names = [...this.types.keys()].sort();
    this.choice = html(
      "select",
      { "aria-label": "The filter to add" },
      ...names.map((name) => html("option", { title: this.types.get(name)?.summary }, name)),
    );
    const adder = html(
      "div",
      { class: "row adder", hidden: !canSteer },
      this.choice,
      button("Add filter", () => this.add(this.choice.value)),
    );
    this.node = html(
      "fieldset",
      { class: "chain", disabled: !canSteer },
      html("legend", {}, "Filters"),
      this.list,
      this.drafts,
      adder,
    );
  }

  async refresh() {
    const { stream, changes } = this;
    /** @type {[Filter[], import("./service.js").Station[], import("./service.js").Stats]} */
    const state = await Promise.all([
      call("filters.get", { stream }),
      call("filters.geometry", { stream }),
      call("stats", { stream }),
    ]);
    // An answer from before the latest change would throw the controls back.
    if (changes === this.changes) {
      [this.filters, this.stations] = state;
      this.regions.resize(state[2].picture ?? { width: 1, height: 1 });
      this.render();
    }
  }

  render() {
    const keyOf = (/** @type {Filter} */ filter) =>
      `${filter.type} ${filter.id} ${this.typeOf(filter).parameters.length}`;
    reconcile(this.list, this.cards, new Map(this.filters.map((it) => [keyOf(it), it])), (it) => this.cardFor(it));
    this.regions.clear();
    for (const filter of this.filters) {
      const card = this.cards.get(keyOf(filter));
      const station = this.stations.find((it) => it.id === filter.id);
      const hasRegion =
        filter.type !== "pad" && ["x", "y", "width", "height"].every((name) => card?.controls.has(name));
      card?.show(filter);
      card?.showDrawing(hasRegion && Boolean(station?.matrix), this.drawing === filter.id);
      if (card && station?.matrix && this.drawing === filter.id) {
        this.regions.edit(filter, station, (values) =>
          card.change(card.controls.has("polygon") ? { polygon: null, ...values } : values),
        );
      }
    }
  }

  /**
   * @param {Filter} filter
   * @returns {FilterType} with the parameters that its own file declares, if it has one
   */
  typeOf({ id, type }) {
    const { name, summary, parameters } = this.types.get(type) ?? { name: type, summary: "", parameters: [] };
    return {
      name,
      summary,
      parameters: [...parameters, ...(this.stations.find((it) => it.id === id)?.parameters ?? [])],
    };
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  async change(method, params) {
    await call(method, { stream: this.stream, ...params });
    ++this.changes;
    await this.refresh();
  }

  /**
   * @param {Filter} filter
   * @returns {FilterCard}
   */
  cardFor(filter) {
    const { id } = filter;
    const place = () => this.filters.findIndex((it) => it.id === id);
    return new FilterCard(id, this.typeOf(filter), {
      update: (params) => this.change("filters.update", { id, params }),
      move: (step) => this.change("filters.move", { id, index: Math.max(0, place() + step) }),
      remove: () => this.change("filters.remove", { id }).then(() => this.choice.focus()),
      draw: () => {
        this.drawing = this.drawing === id ? undefined : id;
        this.render();
      },
    });
  }

  /**
   * The filter stays a draft until the service takes it, since some need a value first.
   * @param {string} name
   */
  add(name) {
    const type = this.types.get(name);
    const filter = { type: name };
    if (type) {
      /** @type {FilterCard} */
      const draft = new FilterCard(name, type, {
        update: (values) =>
          this.change("filters.add", { filter: Object.assign(filter, values) }).then(() => draft.node.remove()),
        remove: async () => draft.node.remove(),
      });
      draft.show(Object.fromEntries(type.parameters.map((it) => [it.name, it.default])));
      this.drafts.append(draft.node);
      draft.change({ enabled: true });
    }
  }
}
