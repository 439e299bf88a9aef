"""An S3 server on loopback, which notes each request and can be made to misbehave."""

import logging
import re
import shutil
import threading
from dataclasses import dataclass, field

from payments import PAYMENTS

KEY, SECRET, TOKEN = "MADEUPKEYID4TESTS", "made-up-secret-4-tests", "made-up-token-4-tests"


class Server:
    def __init__(self):
        from moto.core import DEFAULT_ACCOUNT_ID
        from moto.moto_server.werkzeug_app import create_backend_app
        from moto.s3.models import s3_backends
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
        self.backend = s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
        self.backend.create_bucket("feeds", "us-east-1")
        self.requests, self.mishaps = [], {}
        self._moto, self._turn = create_backend_app("s3"), threading.RLock()
        self._http = make_server("127.0.0.1", 0, self._answer, threaded=True)
        threading.Thread(target=self._http.serve_forever, args=[0.05], daemon=True).start()

    @property
    def env(self):
        """No client has cause to look anywhere else, not even for credentials."""
        endpoint = f"http://127.0.0.1:{self._http.port}"
        return {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ENDPOINT_URL_S3": endpoint,
            "AWS_METADATA_ENDPOINT": endpoint,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_SESSION_TOKEN": TOKEN,
            "NO_PROXY": "127.0.0.1",
        }

    def bucket(self):
        """Always the same, emptied, since a client for another would take long to make."""
        self.requests.clear()
        self.mishaps.clear()
        self.backend.get_bucket("feeds").keys.clear()
        return Bucket(self, "feeds")

    def stop(self):
        self._http.shutdown()

    def _answer(self, environ, start_response):
        """A mishap is given the usual way to answer, and gives a response."""
        from werkzeug.wrappers import Request, Response

        request = Request(environ)
        line = f"{request.method} {request.path}"
        if "list-type" in request.args:
            line = f"LIST {request.path.rstrip('/')}/{request.args.get('prefix', '')}"
        self.requests.append(line)

        def usual():
            # Moto's check that a name is free and its write are two steps.
            with self._turn:
                return Response.from_app(self._moto, environ, buffered=True)

        mishap = next((m for sign, m in list(self.mishaps.items()) if re.search(sign, line)), None)
        if f"Credential={KEY}/" not in request.headers.get("Authorization", ""):
            response = refusal(403, "InvalidAccessKeyId", str(request.headers))
        else:
            response = mishap(usual, request) if mishap else usual()
        return response(environ, start_response)


def refusal(status, code, quoting=""):
    """S3's own errors quote the signed request, with the key's id and the session's token."""
    from werkzeug.wrappers import Response

    body = f"<Error><Code>{code}</Code><CanonicalRequest>{quoting}</CanonicalRequest></Error>"
    return Response(body, status)


def downloads(requests):
    """Those for a delivered or archived file."""
    return [line for line in requests if re.match(r"(GET|HEAD) (in/|archive/\w+/files/)", line)]


@dataclass
class Bucket:
    server: Server = field(repr=False)
    name: str

    @property
    def url(self):
        return f"s3://{self.name}"

    def serve(self, project, **settings):
        project.env |= self.server.env | {"TIEOUT_ARCHIVE": f"{self.url}/archive"}
        return project.declare(t=PAYMENTS | {"files": f"{self.url}/in/t_*"} | settings)

    def requests_of(self, project, *words, exit=0):
        """Those of a command in a fresh container, which has the project and reaches the warehouse."""
        shutil.rmtree(project.root / ".tieout/dev", ignore_errors=True)
        self.server.requests.clear()
        project.tieout(*words, exit=exit)
        return [line.replace(f"/{self.name}/", "") for line in self.server.requests]

    def put(self, objects, folder="in/"):
        for name, content in objects.items():
            data = content.encode() if isinstance(content, str) else content
            self.server.backend.put_object(self.name, folder + name, data)
        return self

    def get(self, key):
        return self.server.backend.get_object(self.name, key).value

    def delete(self, key):
        self.server.backend.delete_object(self.name, key)

    def keys(self, prefix=""):
        return sorted(
            k for k in self.server.backend.get_bucket(self.name).keys if k.startswith(prefix)
        )
