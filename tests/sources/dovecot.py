"""A real Dovecot 2.3 on loopback, where any name signs in with one password."""

import getpass
import grp
import os
import pwd
import socket
import subprocess
from contextlib import contextmanager

import trustme
from imapclient import IMAPClient

from scripts.servers import HOST, Server

PASSWORD = "sésame ouvre-toi"
ASCII_PASSWORD = "open-sesame"
TOKEN = "an-invented-token"
CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/dovecot.log
protocols = imap
listen = {host}
ssl = yes
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
disable_plaintext_auth = no
auth_mechanisms = plain xoauth2 oauthbearer
auth_failure_delay = 0
default_login_user = {login_user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 50
{extra}
passdb {{
  driver = static
  mechanisms = plain
  args = password={hashed}
}}
passdb {{
  driver = static
  mechanisms = xoauth2 oauthbearer
  args = password={token}
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={simple}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u allow_all_users=yes
}}
namespace inbox {{
  inbox = yes
{mailboxes}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""
# The names mean nothing, so only their special-use flags can give them away.
FOLDERS = {"Sent": "Out", "Trash": "Heap", "Junk": "Pit", "Archive": "Attic", "Drafts": "Pad"}
SENT, TRASH, JUNK, ARCHIVE, DRAFTS = FOLDERS.values()


class Dovecot(Server):
    """The folder must be one that another user can enter: Dovecot does not serve mail as root."""

    programs = ("dovecot",)

    @property
    def ca_file(self):
        return self.folder / "ca.pem"

    @contextmanager
    def client(self, user):
        """The user's own mail program."""
        with IMAPClient(HOST, self.port(), ssl=False, timeout=30) as client:
            client.plain_login(user, PASSWORD)
            client.select_folder("INBOX")
            yield client

    def kick(self, user):
        self._doveadm("kick", user)

    def set_validity(self, user, folder, validity):
        self._doveadm("mailbox", "update", "-u", user, "--uid-validity", str(validity), folder)

    def __exit__(self, *_):
        self.stop()  # a kill would leave its children running

    def _doveadm(self, *words):
        command = ["doveadm", "-c", self.folder / "dovecot.conf", *words]
        subprocess.run(command, check=True, capture_output=True)

    def _ready(self):
        try:
            with socket.create_connection((HOST, self.port()), timeout=5) as probe:
                return probe.recv(4) == b"* OK"
        except OSError:
            return False

    def _prepare(self):
        root = os.geteuid() == 0
        user = pwd.getpwnam("dovecot" if root else getpass.getuser())
        self.folder.chmod(0o755)
        (self.folder / "mail").mkdir(exist_ok=True)
        os.chown(self.folder / "mail", user.pw_uid, user.pw_gid)
        if not self.ca_file.exists():
            authority = trustme.CA()
            authority.cert_pem.write_to_path(self.ca_file)
            certificate = authority.issue_cert(HOST).private_key_and_cert_chain_pem
            certificate.write_to_path(self.folder / "server.pem")
        mailbox = "  mailbox {} {{\n    special_use = \\{}\n    auto = create\n  }}"
        text = CONFIG.format(
            folder=self.folder,
            host=HOST,
            port=self.port(),
            tls_port=self.port("tls"),
            user=user.pw_name,
            login_user="dovenull" if root else user.pw_name,
            group=grp.getgrgid(user.pw_gid).gr_name,
            hashed="{PLAIN.HEX}" + PASSWORD.encode().hex(),
            token=TOKEN,
            simple=ASCII_PASSWORD,
            mailboxes="\n".join(mailbox.format(name, use) for use, name in FOLDERS.items()),
            extra="\n".join(f"{key} = {value}" for key, value in self.config.items()),
        )
        (self.folder / "dovecot.conf").write_text(text)
        return ["dovecot", "-F", "-c", str(self.folder / "dovecot.conf")]
