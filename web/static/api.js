// The token travels in a header and never in a cookie, so no other site can make use of it.

const KEY = "inboxrank-token";
const RETRY_MS = 1500;
const SILENCE_MS = 25000;

export const session = {
  get token() { return localStorage.getItem(KEY); },
  set token(value) { value ? localStorage.setItem(KEY, value) : localStorage.removeItem(KEY); },
  onRefused() {},
};

export const userPath = (user, part) => `users/${encodeURIComponent(user)}/${part}`;

async function request(path, options) {
  const headers = { Authorization: `Bearer ${session.token}`, "Content-Type": "application/json" };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401) session.onRefused();
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? response.statusText), { status: response.status });
}

export const get = async (path) => (await request(path)).json();
export const post = async (path, body) =>
  (await request(path, { method: "POST", body: JSON.stringify(body), keepalive: true })).json();

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Pass each server-sent event to `on[name]`, and reconnect until `signal` aborts. */
export async function follow(path, on, signal) {
  while (!signal.aborted) {
    await read(path, on, signal).catch(() => {});
    if (signal.aborted) return;
    on.lost();
    await pause(RETRY_MS);
  }
}

// EventSource cannot send a header.
async function read(path, on, signal) {
  const silence = new AbortController();
  const response = await request(path, { signal: AbortSignal.any([signal, silence.signal]) });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const { value, done } = await reader.read().finally(() => clearTimeout(timer));
    if (done) return;
    const frames = (rest + value).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) {
      const [, name, data] = frame.match(/^event: (\w+)\ndata: (.*)$/s);
      on[name]?.(JSON.parse(data));
    }
  }
}
