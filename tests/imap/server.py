"""What the real IMAP servers of the tests have in common."""

import socket
from contextlib import contextmanager, suppress

import psutil
import trustme
from imapclient import IMAPClient

from scripts.servers import HOST, Server

PASSWORD = "sésame ouvre-toi"


def certify(folder):
    """Write `ca.pem`, and `server.pem` for loopback."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")


class ImapServer(Server):
    """The folder must be one that another user can enter: mail is not served as root."""

    @property
    def ca_file(self):
        return self.folder / "ca.pem"

    @property
    def account(self):
        """The settings that reach it."""
        return {"host": HOST, "port": self.port("tls"), "ca_file": self.ca_file}

    @contextmanager
    def client(self, user):
        """The user's own mail program."""
        with IMAPClient(HOST, self.port(), ssl=False, timeout=30) as client:
            client.plain_login(user, PASSWORD)
            client.select_folder("INBOX")
            yield client

    def kill(self):
        """With its children, which would go on serving their clients."""
        if pid := self.pid:
            master = psutil.Process(pid)
            master.suspend()
            for process in (*master.children(recursive=True), master):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        super().kill()

    def stop(self):
        self.kill()

    def _certify(self):
        self.folder.chmod(0o755)
        if not self.ca_file.exists():
            certify(self.folder)

    def _ready(self):
        try:
            with socket.create_connection((HOST, self.port()), timeout=5) as probe:
                return probe.recv(4) == b"* OK"
        except OSError:
            return False
