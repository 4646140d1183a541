import { button, html } from "./dom.js";
import { Field } from "./fields.js";
import { call, explain, setToken, Unauthorised } from "./service.js";

/**
 * Stays open until `submit` succeeds or it is closed. A failure shows beside the field that `blame` names.
 * @param {string} title
 * @param {string} verb
 * @param {Record<string, Field>} fields
 * @param {(values: Record<string, string>) => Promise<unknown>} submit
 * @param {(field: string) => string} blame
 * @returns {Promise<unknown>}
 */
function ask(title, verb, fields, submit, blame) {
  const buttons = html(
    "div",
    { class: "row" },
    button("Cancel", () => dialog.close()),
    html("button", { class: "primary" }, verb),
  );
  const form = html("form", {}, html("h2", {}, title), ...Object.values(fields).map((field) => field.node), buttons);
  /** @type {HTMLDialogElement} */
  const dialog = html("dialog", { "aria-label": title }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await submit(Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field.input.value])));
      dialog.close();
    } catch (failure) {
      const { field, text } = explain(failure instanceof Unauthorised ? "That token is not known." : failure);
      const culprit = fields[blame(field)];
      for (const each of Object.values(fields)) {
        each.complain(each === culprit ? text : "");
      }
      culprit.input.focus();
    }
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve)).then(() => dialog.remove());
}

/**
 * @param {string} label
 * @param {import("./dom.js").Attributes} attributes
 * @returns {Field}
 */
function textField(label, attributes) {
  return new Field(
    label,
    html("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes }),
  );
}

/** @returns {Promise<unknown>} */
export function askForToken() {
  const fields = {
    token: textField("Token", { name: "token", type: "password", required: true, pattern: "\\s*[!-~]+\\s*" }),
  };
  const submit = (/** @type {Record<string, string>} */ { token }) => {
    setToken(token.trim());
    return call("service.get");
  };
  return ask("Sign in", "Sign in", fields, submit, () => "token");
}

/** @returns {Promise<unknown>} */
export function askForCamera() {
  const fields = {
    name: textField("Name", { name: "name", required: true, placeholder: "door" }),
    url: textField("Address", {
      name: "url",
      required: true,
      placeholder: "rtsp://camera.example/live",
      inputmode: "url",
    }),
    user: textField("User", { name: "user" }),
    password: textField("Password", { name: "password", type: "password", autocomplete: "new-password" }),
  };
  const submit = async (/** @type {Record<string, string>} */ { name, url, user, password }) => {
    await call("streams.add", { name, input: { url: url.trim(), ...(user || password ? { user, password } : {}) } });
    location.hash = `#/streams/${name}`;
  };
  return ask("Add a camera", "Add", fields, submit, (field) => (Object.hasOwn(fields, field) ? field : "name"));
}
