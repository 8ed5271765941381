"""Debian's Cyrus on loopback, where any name signs in with any password.

Its package would remove Dovecot's and start a mail server, so .ci/run only unpacks it.
"""

import os
import pwd
import shutil
from pathlib import Path

from tests.imap.dovecot import FOLDERS
from tests.imap.server import HOST, ImapServer

UNPACKED = Path(os.getenv("XDG_CACHE_HOME") or Path.home() / ".cache") / "inboxrank" / "cyrus"
SETTINGS = """
configdirectory: {folder}/state
defaultpartition: default
partition-default: {folder}/state/mail
sievedir: {folder}/state/sieve
idlesocket: {folder}/state/idle
virtdomains: userid
allowplaintext: yes
sasl_pwcheck_method: alwaystrue
sasl_mech_list: PLAIN
tls_server_cert: {folder}/server.pem
tls_server_key: {folder}/server.pem
tls_session_timeout: 0
autocreate_quota: 0
autocreate_inbox_folders: {names}
{uses}
"""
SERVICES = """
DAEMON {{
  idled cmd="{bin}/idled -C {folder}/imapd.conf"
}}
SERVICES {{
  imap cmd="{bin}/imapd -C {folder}/imapd.conf" listen="{host}:{port}" proto="tcp4"
  imaps cmd="{bin}/imapd -s -C {folder}/imapd.conf" listen="{host}:{tls_port}" proto="tcp4"
}}
"""


class Cyrus(ImapServer):
    def _prepare(self):
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        folder = self.folder
        self._certify()
        if not (folder / "lib").exists():
            shutil.copytree(UNPACKED / "usr/lib", folder / "lib", symlinks=True)
        for name in ("", "db", "socket", "proc", "mail", "sieve"):
            (folder / "state" / name).mkdir(exist_ok=True)
            os.chown(folder / "state" / name, user.pw_uid, user.pw_gid)
        uses = "\n".join(f"xlist-{use.lower()}: {name}" for use, name in FOLDERS.items())
        names, programs = "|".join(FOLDERS.values()), folder / "lib/cyrus/bin"
        (folder / "imapd.conf").write_text(SETTINGS.format(folder=folder, names=names, uses=uses))
        ports = {"port": self.port(), "tls_port": self.port("tls")}
        services = SERVICES.format(folder=folder, bin=programs, host=HOST, **ports)
        (folder / "cyrus.conf").write_text(services)
        (library,) = (folder / "lib").glob("*/libcyrus.so.0")
        return [
            *("env", f"LD_LIBRARY_PATH={library.parent}", f"CYRUS_USER={user.pw_name}"),
            *(programs / "master", "-C", folder / "imapd.conf", "-M", folder / "cyrus.conf"),
            *("-p", folder / "state/master.pid"),
        ]
