"""The editor's server. Only this machine can reach it, and only with the token in its address."""

import hashlib
import secrets
import socket
import threading
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from speechmani.base import SpeechmaniError, warn
from speechmani.editor._api import Api
from speechmani.editor._documents import NotFoundError
from speechmani.editor._session import Session

HOST = "127.0.0.1"
MOST_BODY_BYTES = 50_000_000
_USUAL_PORTS = range(20_000, 32_000)
"""Systems hand out none of these by themselves, and browsers block none."""
_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "spectrogram": "image/jpeg",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; media-src blob:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class EditorServer:
    """It takes its `port` at once, and answers once it is given a session.

    A browser keeps unsaved edits under the port that they were made at. So for port 0, each results
    `folder` has a port of its own, which it gets again after a restart.
    """

    def __init__(self, folder: Path, port: int) -> None:
        self._folder_key = hashlib.sha256(bytes(folder.resolve())).hexdigest()[:16]
        usual = _USUAL_PORTS[int(self._folder_key, 16) % len(_USUAL_PORTS)]
        try:
            self._socket = socket.create_server((HOST, port or usual))
        except (OSError, OverflowError) as error:
            if port:
                raise SpeechmaniError(
                    f"--port {port}: cannot listen there ({error}). Leave the option out to take "
                    f"a free port."
                ) from error
            warn(
                f"Port {usual}, this folder's usual one, is in use. Is the editor open already? "
                f"Edits that an earlier page could not save will arrive only at that port."
            )
            self._socket = socket.create_server((HOST, 0))
        port, self._token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self._hosts = {f"{HOST}:{port}", f"localhost:{port}"}
        self.address = f"http://{HOST}:{port}/{self._token}/"
        page = [*(resources.files(__package__) / "page").iterdir()]
        page.append(resources.files("speechmani.report") / "templates" / "look.css")
        self._files = {
            file.name: file for file in page if file.name.endswith((".html", ".css", ".js"))
        }

    def start(self, session: Session) -> None:
        self._api = Api(session, self._folder_key)
        app = Starlette(routes=[Route("/{path:path}", self._answer, methods=["GET", "POST"])])
        self._server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
        """Requests that are under way are answered first, since one may be saving an edit."""
        if hasattr(self, "_thread"):
            self._server.should_exit = True
            self._thread.join()
        self._socket.close()

    async def _answer(self, request: Request) -> Response:
        token, _, name = request.path_params["path"].partition("/")
        host, origin = request.headers.get("host"), request.headers.get("origin")
        # The host's name rules out DNS rebinding, and the origin rules out other pages' requests.
        is_ours = host in self._hosts and origin in (None, f"http://{host}")
        if not (is_ours and secrets.compare_digest(token.encode(), self._token.encode())):
            return _refusal(403, "Open the whole address that `speechmani edit` printed.")
        if request.method == "POST":
            if not 0 < int(request.headers.get("content-length", 0)) <= MOST_BODY_BYTES:
                return _refusal(413, "That edit is too large. Make it in smaller steps.")
            return await _run(self._api.post, name.removeprefix("api/"), await request.body())
        if name.startswith("api/"):
            return await _run(self._api.get, name.removeprefix("api/"), request.query_params)
        if (file := self._files.get(name or "index.html")) is None:
            return _refusal(404, "There is no such page.")
        return Response(
            file.read_bytes(), 200, _HEADERS, _MEDIA_TYPES[file.name.rpartition(".")[2]]
        )


async def _run(answer: Callable[[str, Any], Any], name: str, given: Any) -> Response:
    try:
        found = await run_in_threadpool(answer, name, given)
    except (ValueError, OSError, msgspec.MsgspecError) as error:
        return _refusal(400, str(error))
    except NotFoundError:
        return _refusal(404, "There is no such recording or request.")
    if isinstance(found, bytes):
        return Response(found, 200, _HEADERS, _MEDIA_TYPES.get(name, "application/octet-stream"))
    return Response(msgspec.json.encode(found, enc_hook=float), 200, _HEADERS, "application/json")


def _refusal(status: int, message: str) -> Response:
    return PlainTextResponse(message, status, _HEADERS)
