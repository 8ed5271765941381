import subprocess
import sys
from pathlib import Path

import pytest
import redis
from kafka import KafkaAdminClient

from scripts.servers import Kafka, Redis, ServerError

SCRIPT = Path(__file__).parents[2] / "scripts" / "services"


def run(folder, *arguments):
    # -S hides every installed package: the script must run before any install.
    command = [sys.executable, "-S", SCRIPT, *arguments, "--folder", folder]
    return subprocess.run(command, capture_output=True, text=True)


def test_up_env_down(tmp_path, need):
    need(*Kafka.programs, *Redis.programs)
    try:
        assert run(tmp_path, "up").returncode == 0
        printed = run(tmp_path, "env").stdout
        settings = dict(line.removeprefix("export ").split("=") for line in printed.splitlines())
        admin = KafkaAdminClient(bootstrap_servers=settings["INBOXRANK_BROKER"])
        assert admin.list_topics() == []
        admin.close()
        with redis.from_url(settings["INBOXRANK_REDIS"]) as client:
            assert client.config_get("bind", "appendonly") == {
                "bind": "127.0.0.1",
                "appendonly": "yes",
            }
        assert run(tmp_path, "up").returncode == 0
        assert run(tmp_path, "env").stdout == printed
    finally:
        assert run(tmp_path, "down").returncode == 0
    stopped = run(tmp_path, "env")
    assert (stopped.returncode, stopped.stdout) == (1, "")
    assert "not running" in stopped.stderr


def test_a_killed_server_returns_with_its_port_and_data(tmp_path, need):
    need(*Redis.programs)
    with Redis(tmp_path, {"appendfsync": "always"}) as server, redis.from_url(server.url) as client:
        client.set("kept", "yes")
        server.kill()
        assert server.pid is None
        server.start()
        assert client.get("kept") == b"yes"


def test_a_stale_process_id_is_left_alone(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        (tmp_path / "pid").write_text(str(bystander.pid))
        Redis(tmp_path).stop()
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


def test_a_failed_start_names_the_log(tmp_path, need):
    need(*Redis.programs)
    with pytest.raises(ServerError, match=r"server\.log"):
        Redis(tmp_path, {"no-such-setting": 1}).start()
