"""The page while a real worker, Redis, Kafka or server is down."""

import os
import signal
from dataclasses import dataclass, replace

import pytest
from playwright.sync_api import expect

from scripts.servers import Kafka, Redis

from ..conftest import Served, running, served, until
from .conftest import Desk


@dataclass
class Stack:
    kafka: Kafka
    redis: Redis
    worker: int
    server: Served


@pytest.fixture(scope="module")
def stack(need, tmp_path_factory):
    need(*Kafka.programs, *Redis.programs)
    folder = tmp_path_factory.mktemp("outages")
    with Redis(folder / "redis") as redis, Kafka(folder / "kafka") as kafka:
        flags = ["--broker", kafka.broker, "--redis", redis.url, "--partitions", "1"]
        quick = ["--session-seconds", "3", "--log-level", "error"]
        with running("worker", *flags, *quick) as worker, served("serve", *flags) as server:
            yield Stack(kafka, redis, worker.pid, server)


@pytest.fixture
def desk(page, stack, user):
    desk = Desk(page, stack.server, user)
    desk.deliver(*range(1, 28))
    until(lambda: len(desk.server.subjects(user)) == 27)
    desk.open()
    return desk


def expect_trouble(page, what):
    expect(page.locator("#trouble")).to_contain_text(what)
    expect(page.locator("#state")).to_have_text("Out of date")
    expect(page.locator("#trouble")).to_contain_text("This list was last up to date")


def expect_recovery(desk, *closed):
    expect(desk.page.locator("#state")).to_have_text("Live", timeout=90_000)
    desk.until_listed(*(number for number in range(1, 28) if number not in closed))
    expect(desk.page.locator("#failures")).to_be_empty()


def test_with_no_worker_a_change_stays_pending(desk, stack):
    os.kill(stack.worker, signal.SIGSTOP)
    try:
        desk.press(27, "e")
        expect_trouble(desk.page, "No worker is running")
        expect(desk.row(27)).to_contain_text("Done, saving…")
    finally:
        os.kill(stack.worker, signal.SIGCONT)
    expect_recovery(desk, 27)


def test_with_no_redis_the_list_is_shown_and_insights_says_why_not(desk, stack):
    page = desk.page
    stack.redis.kill()
    try:
        expect_trouble(page, "Redis cannot be reached")
        page.reload()
        expect(desk.subjects()).to_have_count(25)
        expect(page.locator("#needs h2 .count")).to_have_text("27")
        desk.go("Insights")
        expect(page.locator("#insights")).to_contain_text("Redis cannot be reached")
    finally:
        stack.redis.start()
    expect(page.locator(".verdict")).to_contain_text("too early")
    expect_recovery(desk)


def test_with_kafka_frozen_and_then_dead_changes_outlive_a_reload(desk, stack):
    page = desk.page
    os.kill(stack.kafka.pid, signal.SIGSTOP)
    try:
        desk.press(27, "e")
        expect_trouble(page, "Kafka cannot be reached")
        stack.kafka.kill()
        desk.press(26, "e", "u")
        desk.press(25, "e")
        page.reload()
        expect_trouble(page, "4 changes will be saved")
        expect(page.locator(".left .subject")).to_have_count(2)
        expect(desk.row(25)).to_contain_text("Done, saving…")
    finally:
        stack.kafka.kill()
        stack.kafka.start()
    expect_recovery(desk, 25, 27)


def test_a_lost_server_is_shown_and_found_again(page, tmp_path, user):
    with served("serve", state_dir=tmp_path) as server:
        desk = Desk(page, server, user)
        desk.open(1, 2)
    expect(page.locator("#state")).to_have_text("Disconnected")
    desk.press(1, "e")
    expect(page.locator("#trouble")).to_contain_text("1 change will be saved")

    with served("serve", state_dir=tmp_path, port=server.http.base_url.port) as server:
        replace(desk, server=server).until_listed(2)
        expect(page.locator("#trouble")).to_be_hidden()
