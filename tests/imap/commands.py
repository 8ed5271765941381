"""`inboxrank` in a process of its own."""

import subprocess

from tests.front.conftest import INBOXRANK, served


def run(*arguments):
    pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run([INBOXRANK, *arguments], timeout=120, check=False, **pipes)


def serving(rig, *flags, web_port=0):
    """`inboxrank imap --web`, whose `--port` is the mail server's. It is killed on the way out."""
    web = ["--web", "--web-port", str(web_port)]
    return served(*rig.flags(), *web, *flags, port=rig.server.account["port"])
