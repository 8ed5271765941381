"""The trainer and the ticks, as real processes."""

import signal

from .mail import ANA, BEN, at, event, ids, labelled, listed, received
from .systems import until

DAY = 24 * 60


def snooze(user):
    return received(1, user), event("action", user, 2, id="<1@x>", action="snoozed", until=at(2.02))


def test_once_trains_those_with_something_new_and_survives_a_damaged_user(deploy):
    system = deploy()
    system.worker()
    system.feed(*labelled(ANA), *labelled(BEN), received(1, "cy@corp.example"))
    system.put_page(BEN, "head", b"damaged")
    result = system.cli("trainer", "--once")
    assert (result.stdout, result.returncode) == ("2 trained, 0 unchanged, 1 failed\n", 1)
    before = system.lists()[ANA]["sequence"]
    system.feed(event("forget", BEN), received(2, "cy@corp.example"))
    assert system.lists()[ANA]["sequence"] == before + 1
    result = system.cli("trainer", "--once")
    assert (result.stdout, result.returncode) == ("1 trained, 1 unchanged, 0 failed\n", 0)
    assert system.load(ANA).model.version == 1
    assert "version 1, 0.0 days old" in system.cli("status", ANA).stdout


def test_a_killed_trainer_leaves_the_old_model_serving_and_its_work_is_taken_up(deploy):
    system = deploy()
    system.worker()
    system.feed(*labelled(ANA), event("tick", ANA, DAY))
    flag = "--session-seconds=1"
    assert system.start("trainer", flag, fault="SIGKILL:after:model").wait() == -9
    assert system.load(ANA).model is None
    assert system.cli("trainer", "--once").stdout.startswith("0 trained")
    system.settle()
    assert system.load(ANA).model.version == 1

    system.feed(*labelled(ANA, DAY), event("tick", ANA, 2 * DAY))
    assert system.start("trainer", flag, fault="SIGKILL:before:model").wait() == -9
    system.feed(received(3 * DAY, sender="sender1@corp.example"))
    assert system.load(ANA).model.version == 1
    assert system.lists()[ANA]["last_event_id"] == f"<{3 * DAY}@x>"
    trainer = system.start("trainer")
    until(lambda: trainer.metric("inboxrank_trainings_total", outcome="trained") == 1)
    until(lambda: system.load(ANA).model.version == 2)


def test_a_model_retrained_after_redis_was_lost_is_applied(deploy, own_redis):
    system = deploy(redis=own_redis.url, partitions=1)
    system.worker()
    system.start("trainer")
    system.feed(*labelled(ANA), received(DAY, sender="sender1@corp.example"))
    before = until(lambda: (box := system.load(ANA)).model and box)
    system.redis("FLUSHALL")
    after = until(lambda: (box := system.load(ANA)) and box.model and box)
    assert (after.model.version, after.sequence) == (1, before.sequence + 1)
    assert listed(after)["items"] == listed(before)["items"]
    until(lambda: system.poll()[ANA] == listed(after))


def test_a_user_forgotten_during_training_stays_forgotten(deploy):
    system = deploy()
    system.worker()
    system.feed(*labelled(ANA), event("tick", ANA, DAY))
    trainer = system.start("trainer", fault="SIGSTOP:before:model")
    until(lambda: trainer.paused)
    system.feed(event("forget"))
    trainer.signal(signal.SIGCONT)
    connection = system.connection
    until(lambda: system.lag(connection.trainer_group, connection.windows_topic) == 0)
    system.settle()
    assert system.history(ANA)[-1] is None
    assert not any(ANA in name for name in system.stored())


def test_a_timer_outlives_its_worker_and_waits_for_the_backlog(deploy):
    system = deploy(partitions=1)
    first = system.worker()
    system.feed(*snooze(ANA), *snooze(BEN))
    assert first.stop() == 0
    timers = f"{system.connection.prefix}:timers:0"
    until(lambda: system.redis("ZCOUNT", timers, 0, system.redis("TIME")[0]) == 2)
    backlog = [received(n, "cy@corp.example", n / 100) for n in range(4_000)]
    system.publish([*backlog, event("action", BEN, 2.01, id="<1@x>", action="done")])
    second = system.worker("--ticks", "--cache-mb=0")
    until(lambda: ids(system.poll()[ANA]) == {"<1@x>"})
    assert (system.lists()[BEN]["sequence"], ids(system.lists()[BEN])) == (3, set())
    assert second.metric("inboxrank_ticks_total") == 1
