// Changes that no list has confirmed yet. They are kept across reloads, and sent in order.
//
// A change is dated before it is first sent. The service drops an event that it has had, so
// sending it again is harmless, from any tab and through any server.

import { pause, post, session, userPath } from "./api.js";
import { fail } from "./notices.js";

const PREFIX = "inboxrank-pending ";
const storageKey = ({ user, event }) => `${PREFIX}${event.time} ${user}`;
const isFinal = ({ status }) => status >= 400 && status < 500 && ![401, 429].includes(status);

let sending = false;
let changes = Object.keys(localStorage)
  .filter((key) => key.startsWith(PREFIX))
  .sort()
  .map((key) => JSON.parse(localStorage.getItem(key)));

export const outbox = {
  onChange() {},
  /** Whether the session may send a user's changes. Those of an earlier session wait for their own. */
  sees: () => false,
  /** Why the first unsent change did not go. */
  obstacle: null,

  of: (user) => changes.filter((change) => change.user === user),

  get unsent() {
    return changes.filter((change) => !change.sentAt && outbox.sees(change.user));
  },

  add(change, { keep }) {
    if (keep) localStorage.setItem(storageKey(change), JSON.stringify(change));
    changes.push(change);
    outbox.send();
  },

  remove(change) {
    localStorage.removeItem(storageKey(change));
    changes = changes.filter((other) => other !== change);
  },

  refuse(change, why) {
    outbox.remove(change);
    change.failed = true;
    fail(`Not saved. ${change.says}: ${change.about}. ${why}.`);
  },

  clear: (user) => (user ? outbox.of(user) : changes).forEach(outbox.remove),

  async send() {
    if (sending) return;
    sending = true;
    for (let change; session.token && ([change] = outbox.unsent).length; ) {
      let obstacle = null;
      try {
        await post(userPath(change.user, "feedback"), change.event);
        change.sentAt = Date.now();
      } catch (error) {
        if (isFinal(error)) outbox.refuse(change, error.message);
        else obstacle = error.message;
      }
      outbox.obstacle = obstacle;
      queueMicrotask(outbox.onChange);
      if (obstacle) await pause();
    }
    outbox.obstacle = null;
    sending = false;
  },
};
