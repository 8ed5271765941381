"""A real Dovecot 2.3 on loopback, where any name signs in with one password."""

import getpass
import grp
import os
import pwd
import subprocess

from tests.imap.server import HOST, PASSWORD, ImapServer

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


class Dovecot(ImapServer):
    programs = ("dovecot",)

    def kick(self, user):
        self._doveadm("kick", user)

    def set_validity(self, user, folder, validity):
        self._doveadm("mailbox", "update", "-u", user, "--uid-validity", str(validity), folder)

    def _doveadm(self, *words):
        command = ["doveadm", "-c", self.folder / "dovecot.conf", *words]
        subprocess.run(command, check=True, capture_output=True)

    def _prepare(self):
        root = os.geteuid() == 0
        user = pwd.getpwnam("dovecot" if root else getpass.getuser())
        self._certify()
        (self.folder / "mail").mkdir(exist_ok=True)
        os.chown(self.folder / "mail", user.pw_uid, user.pw_gid)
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
