"""Microsoft's IMAP and its sign-in service, as documentation and published traces describe them."""

import base64
import json
import ssl
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tests.imap.double import Double, Serving
from tests.imap.server import HOST, certify

CLIENT_ID, USER_CODE = "an-invented-app", "ABCD1234"
SCOPE = "https://outlook.office.com/IMAP.AccessAsUser.All"
NOT_MAIL = ("Kalender", "Kalender/Geburtstage", "Kontakte", "Aufgaben")
SENT = "Gesendete Elemente"


class Exchange(Double):
    greeting = "The Microsoft Exchange IMAP4 service is ready."
    capabilities = "IDLE AUTH=PLAIN AUTH=XOAUTH2"
    permanent_flags = r"\Seen \Answered \Flagged \Deleted \Draft $MDNSent"

    def __init__(self, tokens):
        super().__init__(dict.fromkeys(("INBOX", SENT, "Archiv", "Projekte", *NOT_MAIL), ""))
        self.tokens = tokens

    def sign_in(self, mechanism, response):
        good = any(response.endswith(f"\1auth=Bearer {token}\1\1") for token in self.tokens)
        return self.ok if good and mechanism == "XOAUTH2" else "NO AUTHENTICATE failed."


class Authority(Serving, ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__((HOST, 0), Request)
        certify(folder)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "server.pem")
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.ca_file, self.url = folder / "ca.pem", f"https://{HOST}:{self.server_address[1]}"
        self.tokens, self.grants = [], []
        self.lifetime, self.pending_polls = 3_600, 0
        self.errors = {}
        """By grant, the error to answer with."""

    def device_code(self, form):
        assert {SCOPE, "offline_access"} <= set(form["scope"].split())
        page = f"{self.url}/devicelogin"
        return {"device_code": "d", "user_code": USER_CODE, "verification_uri": page, "interval": 1}

    def token(self, form):
        grant = form["grant_type"].rpartition(":")[2]
        if self.pending_polls:
            self.pending_polls -= 1
            return {"error": "authorization_pending"}
        if error := self.errors.get(grant):
            return error
        self.grants.append(grant)
        self.tokens.append(f"token-{len(self.grants)}")
        claims = {"iss": self.url, "sub": "ana", "aud": CLIENT_ID, "exp": time.time() + 3_600}
        return {
            "token_type": "Bearer",
            "scope": SCOPE,
            "expires_in": self.lifetime,
            "access_token": self.tokens[-1],
            "refresh_token": "a-refresh-token",
            "id_token": f"e30.{packed(claims | {'preferred_username': 'ana'})}.",
            "client_info": packed({"uid": "ana", "utid": "corp"}),
        }


def packed(fields):
    return base64.urlsafe_b64encode(json.dumps(fields).encode()).decode().rstrip("=")


class Request(BaseHTTPRequestHandler):
    def do_GET(self):
        base = f"{self.server.url}/{self.path.split('/')[1]}/oauth2/v2.0"
        paths = {
            "authorization": "authorize",
            "token": "token",
            "device_authorization": "devicecode",
        }
        self.answer({f"{name}_endpoint": f"{base}/{path}" for name, path in paths.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        endpoint = self.server.device_code if "devicecode" in self.path else self.server.token
        self.answer(endpoint(form))

    def answer(self, fields):
        body = json.dumps(fields).encode()
        self.send_response(400 if "error" in fields else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
