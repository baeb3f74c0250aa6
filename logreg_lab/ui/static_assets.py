"""Middleware that shortens a first visit: scripts are sent compressed, and are requested early."""

import asyncio
import gzip
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from logreg_lab.ui import streamlit_compat
from logreg_lab.ui.components.browser_component import build_component_script, get_component_script_name

_GZIP_LEVEL = 9
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
# A file's name contains a hash of its content, so a browser can keep it for a year.
_RESPONSE_HEADERS = {"Vary": "Accept-Encoding", "Cache-Control": "public, immutable, max-age=31536000"}
# Makes Chromium compile a script in the background as it arrives, and not function by function in the page's thread.
_COMPILE_HINT = b"//# allFunctionsCalledOnLoad\n"
_ENTRY_PREFIX = "js/index."  # of the script that Streamlit's page loads


class StaticAssetMiddleware:
    """Serves scripts and style sheets from memory, each compressed once, and preloads those that every page needs.

    Streamlit would send its own uncompressed.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        paths = streamlit_compat.list_static_assets()
        self._readers: dict[str, Callable[[], bytes]] = {
            name: path.read_bytes for name, path in paths.items() if path.suffix in _MEDIA_TYPES
        }
        plotly_name = streamlit_compat.find_plotly_asset()
        self._readers[plotly_name] = lambda: _COMPILE_HINT + paths[plotly_name].read_bytes()
        self._readers[get_component_script_name()] = build_component_script
        self._executor = ThreadPoolExecutor(max_workers=2, thread_name_prefix="gzip")
        self._compressed: dict[str, Future[bytes]] = {}

        entry_names = [name for name in paths if name.startswith(_ENTRY_PREFIX)]
        preloaded_names = [get_component_script_name(), plotly_name]
        self._preload_header = ", ".join(f"<./static/{name}>; rel=modulepreload" for name in preloaded_names)
        for name in (*entry_names, *preloaded_names):
            self._compress_once(name)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            await self._app(scope, receive, send)
            return
        name = scope["path"].rpartition("/static/")[2]
        if name in self._readers:
            response = await self._build_response(name, Headers(scope=scope))
            await response(scope, receive, send)
            return

        async def send_with_preload(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append("Link", self._preload_header)
            await send(message)

        await self._app(scope, receive, send_with_preload)

    async def _build_response(self, name: str, request_headers: Headers) -> Response:
        media_type = _MEDIA_TYPES[Path(name).suffix]
        if "gzip" not in request_headers.get("accept-encoding", ""):
            return Response(self._readers[name](), headers=_RESPONSE_HEADERS, media_type=media_type)
        # The future is shared, so one cancelled request must not cancel it.
        content = await asyncio.shield(asyncio.wrap_future(self._compress_once(name)))
        return Response(content, headers=_RESPONSE_HEADERS | {"Content-Encoding": "gzip"}, media_type=media_type)

    def _compress_once(self, name: str) -> Future[bytes]:
        if name not in self._compressed:
            self._compressed[name] = self._executor.submit(lambda: gzip.compress(self._readers[name](), _GZIP_LEVEL))
        return self._compressed[name]
