"""Runs `inboxrank` with one fault planted: `python -m tests.service.faults FAULT worker ...`.

FAULT is `bug`, or `SIGNAL:before|after:STEP`, which sends the process that signal the first time
that the step has something to do.
"""

import os
import signal
import sys
from pkgutil import resolve_name

STEPS = {
    "apply": "inboxrank.streams.worker.agent:Agent.take",
    "read": "inboxrank.streams.worker.applying:Applying._read",
    "reject": "inboxrank.streams.kafka.publisher:KafkaPublisher.reject",
    "save": "inboxrank.state.redis.store:RedisStore.save",
    "publish": "inboxrank.streams.kafka.publisher:KafkaPublisher.publish",
    "verify": "inboxrank.state.redis.store:RedisStore.revisions",
    "checkpoint": "inboxrank.streams.worker.progress:Progress.advance",
    "model": "inboxrank.state.redis.store:RedisStore.add_page",
}
POISON = "Poison"


def plant_signal(name, when, step):
    path, _, method = STEPS[step].rpartition(".")
    owner = resolve_name(path)
    original = getattr(owner, method)

    async def faulty(self, *arguments):
        if not arguments[0]:
            return await original(self, *arguments)
        setattr(owner, method, original)
        if when == "before":
            os.kill(os.getpid(), signal.Signals[name])
        result = await original(self, *arguments)
        if when == "after":
            os.kill(os.getpid(), signal.Signals[name])
        return result

    setattr(owner, method, faulty)


def buggy_apply(original):
    """Fails on a poison subject, with the mailbox already changed and the subject in the error."""

    def apply(self, event, *rest):
        changed = original(self, event, *rest)
        if POISON in getattr(event, "subject", ""):
            raise KeyError(event.subject)
        return changed

    return apply


if __name__ == "__main__":
    from inboxrank.cli.main import main
    from inboxrank.models.mailbox import Mailbox

    fault = sys.argv.pop(1)
    if fault == "bug":
        Mailbox.apply = buggy_apply(Mailbox.apply)
    else:
        plant_signal(*fault.split(":"))
    main()
