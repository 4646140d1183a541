import { fill, html, setText } from "./dom.js";

/** @typedef {import("./service.js").Parameter} Parameter */
/** @typedef {import("./service.js").Value} Value */

let count = 0;

/** A labelled control, with room for an error beside it. */
export class Field {
  /**
   * @param {string} label
   * @param {HTMLInputElement | HTMLSelectElement} input
   * @param {string} hint
   * @param {HTMLElement[]} before what goes between the label and the input
   */
  constructor(label, input, hint = "", before = []) {
    const id = `field${++count}`;
    this.input = fill(input, { id, "aria-describedby": `${id}-error` });
    this.error = html("p", { id: `${id}-error`, class: "error", role: "alert" });
    this.node = html(
      "div",
      { class: "field", title: hint },
      html("label", { for: id }, label),
      ...before,
      input,
      this.error,
    );
  }

  /** @param {string} text empty if all is well */
  complain(text) {
    setText(this.error, text);
    fill(this.input, { "aria-invalid": text !== "" && "true" });
  }
}

/**
 * A slider's travel is bent so that values near the default get a good part of it.
 * @param {Parameter} parameter
 * @returns {{toValue: (position: number) => number, toPosition: (value: number) => number}}
 */
function travelOf({ minimum = 0, maximum = 1, default: usual, type }) {
  const span = maximum - minimum;
  const share = typeof usual === "number" && usual > minimum ? (usual - minimum) / span : 1;
  const bend = Math.min(4, Math.max(1, Math.log(share) / Math.log(0.4)));
  return {
    toValue: (position) => {
      const value = minimum + span * (position / 200) ** bend;
      return type === "integer" ? Math.round(value) : Number(value.toPrecision(3));
    },
    toPosition: (value) => 200 * ((value - minimum) / span) ** (1 / bend),
  };
}

/**
 * @param {Parameter} parameter
 * @returns {HTMLInputElement | HTMLSelectElement}
 */
function inputFor({ name, type, choices = [], default: usual }) {
  if (type === "choice") {
    return html("select", { name }, ...choices.map((choice) => html("option", {}, choice)));
  }
  const isNumber = type === "number" || type === "integer";
  return html("input", {
    name,
    type: type === "boolean" ? "checkbox" : "text",
    class: isNumber ? "number" : undefined,
    placeholder: usual === null ? "–" : String(usual),
    autocomplete: "off",
    spellcheck: "false",
  });
}

/** The control for one of a filter's parameters, as the catalogue describes it. */
export class Control extends Field {
  /**
   * @param {Parameter} parameter
   * @param {(value: Value) => void} change
   */
  constructor(parameter, change) {
    const { name, minimum = 0, maximum = Infinity } = parameter;
    const travel = travelOf(parameter);
    const slider = html("input", { type: "range", min: 0, max: 200, "aria-label": name });
    // Positions and sizes in pixels span too much for a slider to be of use.
    super(name.replaceAll("_", " "), inputFor(parameter), parameter.summary, maximum - minimum < 4096 ? [slider] : []);
    this.parameter = parameter;
    this.slider = slider;
    this.travel = travel;
    this.input.addEventListener("change", () => change(this.read()));
    slider.addEventListener("input", () => {
      this.input.value = String(travel.toValue(slider.valueAsNumber));
      fill(slider, { "aria-valuetext": this.input.value });
    });
    // A value that compiles is sent when the slider is let go.
    slider.addEventListener(parameter.change === "structural" ? "change" : "input", () => change(this.read()));
  }

  /** @returns {Value} what was typed as it is, if it is not of the right kind, so that the service can say so */
  read() {
    const text = this.input.value;
    if (this.input instanceof HTMLInputElement && this.input.type === "checkbox") {
      return this.input.checked;
    }
    if (text === "") {
      return this.parameter.type === "text" && this.parameter.default !== null ? "" : null;
    }
    return this.parameter.minimum !== undefined && Number.isFinite(Number(text)) ? Number(text) : text;
  }

  /**
   * Leaves alone what is being typed or dragged, and a refused value.
   * @param {Value | undefined} value
   */
  show(value) {
    if (this.error.textContent) {
      return;
    }
    if (document.activeElement !== this.slider && typeof value === "number") {
      fill(this.slider, { "aria-valuetext": value }).value = String(this.travel.toPosition(value));
    }
    if (document.activeElement === this.input || this.slider.matches(":active")) {
      return;
    }
    if (this.input instanceof HTMLInputElement && typeof value === "boolean") {
      this.input.checked = value;
    } else {
      this.input.value = Array.isArray(value) ? JSON.stringify(value) : String(value ?? "");
    }
  }
}
