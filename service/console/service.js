/** @typedef {{width: number, height: number}} Size */
/** @typedef {{name: string, state: string, error?: string, picture: Size | null}} Summary */
/**
 * @typedef {Summary & {fps: number, latency_ms: {p50: number}, frames_dropped: number, viewers: number,
 *   outputs: {id: string, state: string, error?: string}[]}} Stats
 */
/** @typedef {string | number | boolean | null | unknown[]} Value */
/** @typedef {Record<string, Value>} Values */
/** @typedef {Values & {id: string, type: string, enabled: boolean}} Filter */
/**
 * @typedef {{name: string, summary: string, type: string, default: Value, change: string, minimum?: number,
 *   maximum?: number, choices?: string[]}} Parameter
 */
/** @typedef {{name: string, summary: string, parameters: Parameter[]}} FilterType */
/** @typedef {Size & {id: string, matrix: number[] | null, parameters?: Parameter[]}} Station */
/** @typedef {{type: string, stream: string, filter?: string, result?: Record<string, unknown>}} ServiceEvent */

export class Unauthorised extends Error {}

/** @param {string} token */
export function setToken(token) {
  sessionStorage.setItem("token", token);
}

/** @returns {string} */
export function getToken() {
  return sessionStorage.getItem("token") ?? "";
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function get(path, options = {}) {
  const response = await fetch(path, { ...options, headers: { Authorization: `Bearer ${getToken()}` } });
  if (!response.ok) {
    throw new (response.status === 401 ? Unauthorised : Error)(await response.text());
  }
  return response;
}

/**
 * @template Result
 * @param {string} method
 * @param {object} params
 * @returns {Promise<Result>}
 */
export async function call(method, params = {}) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const reply = await (await get("rpc", { method: "POST", body })).json();
  if (reply.error) {
    throw new Error(reply.error.message);
  }
  return reply.result;
}

/**
 * A refusal starts with the path of the mistake, which need not be read where the message stands beside its field.
 * @param {unknown} failure
 * @returns {{field: string, text: string}}
 */
export function explain(failure) {
  const message = failure instanceof Error ? failure.message : String(failure);
  const [, path = "", text = message] = /^((?:streams\.|params\.|name)\S*): (.*)$/.exec(message) ?? [];
  const field = path.split(".").pop() ?? "";
  return { field, text: text.charAt(0).toUpperCase() + text.slice(1) };
}

/**
 * Resolves when the connection ends.
 * @param {string} stream
 * @param {AbortSignal} signal
 * @param {(event: ServiceEvent) => void} hear
 * @returns {Promise<unknown>}
 */
export function listen(stream, signal, hear) {
  const token = [...getToken()].map((letter) => letter.charCodeAt(0).toString(16).padStart(2, "0")).join("");
  const socket = new WebSocket(new URL("rpc", location.href).href.replace("http", "ws"), ["vidweir", `token.${token}`]);
  socket.onopen = () => socket.send(JSON.stringify({ jsonrpc: "2.0", method: "subscribe", params: { stream } }));
  socket.onmessage = (message) => hear(JSON.parse(message.data).params);
  signal.addEventListener("abort", () => socket.close());
  return new Promise((resolve) => socket.addEventListener("close", resolve));
}
