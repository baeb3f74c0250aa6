"""The server's middleware, start-up and shutdown."""

import gc
import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from threadpoolctl import threadpool_limits

from logreg_lab.ui import streamlit_compat, views
from logreg_lab.ui.logging_config import configure_logging
from logreg_lab.ui.resources import get_task_executor
from logreg_lab.ui.static_assets import StaticAssetMiddleware
from logreg_lab.ui.sweeps import SweepMiddleware

_DOWNLOAD_CHUNK_BYTES = 2**18


class _ChunkedDownloadMiddleware:
    """Sends each download uncompressed and in chunks.

    Streamlit would compress it, which takes four times as long as building it, and send it as one message, which is
    copied whole while every other session waits.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if "/media/" not in scope.get("path", ""):
            await self._app(scope, receive, send)
            return

        async def send_in_chunks(message: Message) -> None:
            body = message.get("body", b"")
            for start in range(0, len(body), _DOWNLOAD_CHUNK_BYTES):
                await send({**message, "body": body[start : start + _DOWNLOAD_CHUNK_BYTES], "more_body": True})
            await send({**message, "body": b""})

        headers = [(name, value) for name, value in scope["headers"] if name != b"accept-encoding"]
        await self._app({**scope, "headers": headers}, receive, send_in_chunks)


def build_middleware() -> list[Middleware]:
    """Return the app's middleware, and restrict the server to known Host names to prevent DNS rebinding."""
    host_names = [*st.get_option("server.allowedHosts"), st.get_option("browser.serverAddress")]
    streamlit_compat.set_allowed_hosts(host_names)
    streamlit_compat.disable_address_lookups()
    return [
        Middleware(TrustedHostMiddleware, host_names, www_redirect=False),
        Middleware(SweepMiddleware),
        Middleware(StaticAssetMiddleware),
        Middleware(_ChunkedDownloadMiddleware),
    ]


def _import_views() -> None:
    """Import the code of every page, so that no request waits for it and `gc.freeze` covers it."""
    for module in pkgutil.walk_packages(views.__path__, f"{views.__name__}."):
        importlib.import_module(module.name)


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Prepare the process before the first request, and cancel the running tasks at shutdown."""
    configure_logging()
    streamlit_compat.disable_pages_directory()
    # 0 means no limit. An upload above the limit would be spooled to a file on disk.
    MultiPartParser.spool_max_size = 0
    # logreg_core parallelizes its own work, and the threads of BLAS busy-wait on a loaded machine.
    threadpool_limits(1, "blas")
    _import_views()
    # Streamlit collects garbage after every rerun, and traversing the libraries would take longer than the rerun.
    gc.freeze()
    if not st.get_option("server.headless"):
        streamlit_compat.open_browser()
    yield
    get_task_executor().shutdown(wait=False)
