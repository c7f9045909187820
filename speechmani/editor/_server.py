"""The editor's server. Only this machine can reach it, and only with the token in its address."""

import secrets
import socket
import threading
from collections.abc import Callable
from importlib import resources
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from speechmani.base import SpeechmaniError
from speechmani.corpus import ChangedError
from speechmani.editor._api import Api
from speechmani.editor._session import NotFoundError, Session

HOST = "127.0.0.1"
MOST_BODY_BYTES = 10_000_000
_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "spectrogram": "image/jpeg",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class EditorServer:
    """It takes its `port` at once, or a free one for 0, and answers once it is given a session."""

    def __init__(self, port: int) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            raise SpeechmaniError(
                f"--port {port}: cannot listen there ({error}). Leave the option out to take a "
                f"free port."
            ) from error
        port, self._token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self._hosts = {f"{HOST}:{port}", f"localhost:{port}"}
        self.address = f"http://{HOST}:{port}/{self._token}/"
        page = [*(resources.files(__package__) / "page").iterdir()]
        page.append(resources.files("speechmani.report") / "templates" / "look.css")
        self._files = {
            file.name: file for file in page if file.name.endswith((".html", ".css", ".js"))
        }

    def start(self, session: Session) -> None:
        self._api = Api(session)
        app = Starlette(routes=[Route("/{path:path}", self._answer, methods=["GET", "POST"])])
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2)
        )
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), daemon=True
        )
        self._thread.start()

    def stop(self) -> None:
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
    except ChangedError as error:
        return _refusal(409, str(error))
    except (ValueError, OSError, msgspec.MsgspecError) as error:
        return _refusal(400, str(error))
    except NotFoundError:
        return _refusal(404, "There is no such recording or request.")
    if isinstance(found, bytes):
        return Response(found, 200, _HEADERS, _MEDIA_TYPES.get(name, "application/octet-stream"))
    return Response(msgspec.json.encode(found, enc_hook=float), 200, _HEADERS, "application/json")


def _refusal(status: int, message: str) -> Response:
    return PlainTextResponse(message, status, _HEADERS)
