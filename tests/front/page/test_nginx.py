"""The page behind a TLS proxy, with the configuration that the manual gives."""

import re
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import trustme
from playwright.sync_api import expect

from scripts.servers import HOST, free_port

from ..conftest import TOKEN, asking, run, served, until
from .conftest import Desk

MANUAL = Path(__file__).parents[3] / "docs" / "api.md"
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {{
        listen {host}:{port} ssl;
        ssl_certificate site.pem; ssl_certificate_key site.pem;
        {location}
    }}
}}
"""


def listens(port):
    with suppress(OSError), socket.create_connection((HOST, port)):
        return True


def test_a_printed_link_works_through_nginx(new_page, tmp_path, need, user):
    need("nginx")
    outer, inner = free_port(), free_port()
    location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    location = location.replace("8025", str(inner))
    file = tmp_path / "nginx.conf"
    file.write_text(CONFIGURATION.format(host=HOST, port=outer, location=location))
    trustme.CA().issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "site.pem"
    )
    public = f"https://{HOST}:{outer}/inbox/"

    with (
        served("serve", "--public-url", public, "--token", TOKEN, port=inner) as server,
        subprocess.Popen(["nginx", "-p", tmp_path, "-e", "stderr", "-c", file]) as nginx,
    ):
        try:
            until(lambda: listens(outer))
            server.http.base_url = f"http://{HOST}:{inner}/"
            server.post(asking(user, 1))
            link = run("serve", *server.flags[:2], "--link", user).stdout.strip()
            assert link.startswith(f"{public}#token=")

            desk = Desk(new_page(ignore_https_errors=True), server, user)
            desk.page.goto(link)
            expect(desk.subjects()).to_have_count(1)
            desk.deliver(2)
            desk.row(2).get_by_role("button", name="Done").click()
            desk.until_listed(1)
            expect(desk.page.locator("#state")).to_have_text("Live")
        finally:
            nginx.kill()
