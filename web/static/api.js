// The token travels in a header and never in a cookie, so no other site can make use of it.

const KEY = "inboxrank-token";
const RETRY_MS = 1500;
const ANSWER_MS = 20000;
const SILENCE_MS = 12000;

export const session = {
  get token() { return localStorage.getItem(KEY); },
  set token(value) { value ? localStorage.setItem(KEY, value) : localStorage.removeItem(KEY); },
  onRefused() {},
};

export const userPath = (user, part) => `users/${encodeURIComponent(user)}${part ? `/${part}` : ""}`;

/** Rejects with an error whose `status` is missing if the server itself gave no answer. */
export async function request(path, { token = session.token, ...options } = {}) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const unreachable = new Error("The server cannot be reached");
  const response = await fetch(`api/${path}`, { signal: AbortSignal.timeout(ANSWER_MS), ...options, headers })
    .catch(() => Promise.reject(unreachable));
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  if (!detail) throw response.status > 500 ? unreachable : new Error(`The server answered ${response.status}`);
  if (response.status === 401 && token === session.token) session.onRefused(detail);
  throw Object.assign(new Error(detail), { status: response.status });
}

export const get = async (path, options) => (await request(path, options)).json();
export const post = (path, body) => get(path, { method: "POST", body: JSON.stringify(body), keepalive: true });

export const pause = (ms = RETRY_MS) => new Promise((resolve) => setTimeout(resolve, ms));

/** Pass each server-sent event to `on[name]`, and reconnect until `signal` aborts. */
export async function follow(path, on, signal) {
  while (!signal.aborted) {
    const error = await read(path, on, signal).catch((failure) => failure);
    if (signal.aborted) return;
    on.lost(error?.status ? error.message : "The server cannot be reached");
    await pause();
  }
}

// EventSource cannot send a header.
async function read(path, on, signal) {
  const silence = new AbortController();
  const soon = (promise) => {
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    return promise.finally(() => clearTimeout(timer));
  };
  const response = await soon(request(path, { signal: AbortSignal.any([signal, silence.signal]) }));
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await soon(reader.read());
    if (done) return;
    const frames = (rest + value).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) {
      const [, name, data] = frame.match(/^event: (\w+)\ndata: (.*)$/s);
      // An error in drawing is the page's own, and must not pass for a lost connection.
      queueMicrotask(() => on[name]?.(JSON.parse(data)));
    }
  }
}
