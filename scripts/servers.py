"""A real Kafka and a real Redis on loopback, for development, tests and benchmarks.

A server is its folder: the ports, configuration, data, log and process id are all there, so any
process can find it again. Only the standard library is used, so this runs before any install.
"""

from __future__ import annotations

import base64
import fcntl
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path

HOST = "127.0.0.1"
POM = Path(__file__).with_name("kafka-pom.xml")
PACKAGES = {
    "nginx": "nginx-light",
    "java": "default-jre-headless",
    "javac": "default-jdk-headless",
    "mvn": "maven",
    "dovecot": "dovecot-imapd",
}


class ServerError(RuntimeError):
    """A server cannot be started. The text says what to do."""


def missing(program: str) -> str | None:
    """What to tell the user if `program` is not installed."""
    if shutil.which(program):
        return None
    return f"{program} is not installed (on Debian: apt install {PACKAGES.get(program, program)})"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


class Server:
    """A process that can be stopped, killed and started again with the same ports and data.

    `config` overrides the defaults, and is read at each start. A `detached` server outlives the
    terminal that started it.
    """

    programs: tuple[str, ...] = ()
    ready_line = ""

    def __init__(
        self, folder: Path, config: Mapping[str, object] | None = None, detached: bool = False
    ) -> None:
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config = dict(config or {})
        self.log = self.folder / "server.log"
        self._pid_file = self.folder / "pid"
        self._detached = detached
        self._child: subprocess.Popen[bytes] | None = None

    def port(self, name: str = "client") -> int:
        """The port kept under this name. A free one is chosen on first use."""
        kept = self.folder / f"{name}.port"
        if not kept.exists():
            kept.write_text(str(free_port()))
        return int(kept.read_text())

    @property
    def pid(self) -> int | None:
        """The running process. It holds a lock on the file, so a reused id cannot mislead."""
        with self._pid_file.open("a+") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(self._pid_file.read_text())
        return None

    def start(self, wait: bool = True) -> None:
        if self.pid:
            return
        for program in self.programs:
            if advice := missing(program):
                raise ServerError(advice)
        command = self._prepare()
        with self._pid_file.open("w") as lock, self.log.open("wb") as log:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._child = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                start_new_session=self._detached,
            )
            lock.write(str(self._child.pid))
        if wait:
            self.wait()

    def wait(self, seconds: float = 120) -> None:
        """Return when the server takes requests."""
        _until(lambda: not self.pid or self._ready(), seconds)
        if not (self.pid and self._ready()):
            self.kill()
            raise ServerError(f"{type(self).__name__} did not start: see {self.log}")

    def stop(self) -> None:
        if not self._end(signal.SIGTERM):
            self.kill()

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def restart(self) -> None:
        self.stop()
        self.start()

    def __enter__(self):  # noqa: ANN204 (`Self` needs Python 3.11)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def _end(self, how: signal.Signals) -> bool:
        if pid := self.pid:
            os.kill(pid, how)
        ended = _until(lambda: not self.pid, 30)
        if ended and self._child:
            self._child.wait()
        return ended

    def _ready(self) -> bool:
        return self.ready_line.encode() in self.log.read_bytes()

    def _prepare(self) -> list[str]:
        """Write the configuration, and give the command that runs the server."""
        raise NotImplementedError


class Redis(Server):
    programs = ("redis-server",)
    ready_line = "Ready to accept connections"

    @property
    def url(self) -> str:
        return f"redis://{HOST}:{self.port()}"

    def _prepare(self) -> list[str]:
        config = {"bind": HOST, "port": self.port(), "appendonly": "yes", "save": '""'}
        file = self.folder / "redis.conf"
        file.write_text("".join(f"{k} {v}\n" for k, v in (config | self.config).items()))
        return ["redis-server", str(file)]


class Sentinel(Redis):
    """`config` names what it watches: `{"sentinel monitor": "mail 127.0.0.1 6379 1"}`."""

    ready_line = "+monitor master"

    def _prepare(self) -> list[str]:
        return [*super()._prepare(), "--sentinel"]


class Kafka(Server):
    """One node in KRaft mode. `listeners` adds to the plain one: `{"SECURE": "SASL_SSL"}`.

    Plugins, such as a topic policy, are loaded from the classes in its folder's `plugins`.
    """

    programs = ("java", "mvn")
    ready_line = "Kafka Server started"

    def __init__(
        self,
        folder: Path,
        config: Mapping[str, object] | None = None,
        detached: bool = False,
        listeners: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(folder, config, detached)
        self.listeners = {"CLIENT": "PLAINTEXT", **(listeners or {})}

    @property
    def broker(self) -> str:
        return self.address("CLIENT")

    def address(self, listener: str) -> str:
        return f"{HOST}:{self.port(listener.lower())}"

    def _prepare(self) -> list[str]:
        file = self.folder / "server.properties"
        file.write_text("".join(f"{k}={v}\n" for k, v in (self._defaults() | self.config).items()))
        java = ["java", "-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        java += ["-Dorg.slf4j.simpleLogger.showDateTime=true", "-cp", f"{kafka_jars()}/*:plugins"]
        if not (self.folder / "data" / "meta.properties").exists():
            cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
            tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}", "-c", str(file)]
            _run([*java, *tool], "Kafka, which needs Java 17, could not format its data", self.log)
        return [*java, "kafka.Kafka", str(file)]

    def _defaults(self) -> dict[str, object]:
        protocols = {**self.listeners, "CONTROLLER": "PLAINTEXT"}
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{self.address('CONTROLLER')}",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "CLIENT",
            "listeners": ",".join(f"{name}://{self.address(name)}" for name in protocols),
            "listener.security.protocol.map": ",".join(f"{k}:{v}" for k, v in protocols.items()),
            "log.dirs": "data",
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 500,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "log.cleaner.dedupe.buffer.size": 16 * 2**20,
            "log.index.size.max.bytes": 2**20,
            # After a kill, the node may not register again until its old session has expired.
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 6_000,
        }


def kafka_jars() -> Path:
    """The folder of Kafka's jars. Maven fetches them once for each user."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "inboxrank"
    jars = cache / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not jars.exists():
            with tempfile.TemporaryDirectory(dir=cache) as work:
                goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
                command = ["mvn", "-B", "-f", shutil.copy(POM, work), goal]
                _run(command, "Maven could not fetch Kafka", cache / "maven.log")
                Path(work, "target", "dependency").rename(jars)
    return jars


def _run(command: list[str], failure: str, log: Path) -> None:
    with log.open("wb") as output:
        if subprocess.run(command, cwd=log.parent, stdout=output, stderr=output).returncode:
            raise ServerError(f"{failure}: see {log}")


def _until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True
