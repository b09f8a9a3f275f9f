"""A small OIDC provider on loopback, which signs in whoever `email` names."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Provider(ThreadingHTTPServer):
    email = nonce = ""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answers)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(auto_kid=True)


class Answers(BaseHTTPRequestHandler):
    def do_GET(self):
        url, asked = self.server.url, dict(parse_qsl(urlsplit(self.path).query))
        if self.path.startswith("/authorize"):
            self.server.nonce = asked["nonce"]
            back = urlencode({"code": "code", "state": asked["state"]})
            self.reply({}, 302, Location=f"{asked['redirect_uri']}?{back}")
        elif self.path == "/keys":
            self.reply({"keys": [self.server.key.as_dict(private=False)]})
        else:
            ends = {"authorization_endpoint": f"{url}/authorize", "token_endpoint": f"{url}/token"}
            self.reply({"issuer": url, "jwks_uri": f"{url}/keys", **ends})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        server, now = self.server, int(time.time())
        claims = {"iss": server.url, "aud": "raterlens", "sub": "1", "iat": now, "exp": now + 60}
        claims |= {"nonce": server.nonce, "email": server.email, "email_verified": True}
        token = jwt.encode({"alg": "RS256", "kid": server.key.kid}, claims, server.key)
        self.reply({"access_token": "access", "token_type": "Bearer", "id_token": token})

    def reply(self, content, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())
