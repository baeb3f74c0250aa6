"""Serving the sliders' sweeps over HTTP, so that neither a rerun nor the picture ever waits for one.

A rerun only creates a `SweepOffer`, and gives the player its URL. The sweep is computed if the player requests it, and
is cancelled if the player aborts the request. Sessions with equal inputs share one computation.
"""

import asyncio
import gzip
import hashlib
import pickle
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from logreg_lab.animation.menus import TrainingMenus
from logreg_lab.animation.sweep_payload import build_sweep_payload
from logreg_lab.config.setting import Setting
from logreg_lab.plots.points import PointSample
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.training.problem import Problem
from logreg_lab.training.result import ProgressCallback
from logreg_lab.training.sweep import train_iteration_sweep, train_rate_sweep
from logreg_lab.ui.tasks.executor import TaskExecutor
from logreg_lab.ui.tasks.task import Task

_URL_PREFIX = "sweeps/"
_PREFETCH_HEADER = "X-Prefetch"  # marks a request from a user who has not approached the slider yet
_POLL_INTERVAL_SECONDS = 0.02
_GZIP_LEVEL = 1
# A sweep can contain rows of an upload, so it must not be written to the browser's cache.
_NO_STORE_HEADERS = {"Cache-Control": "no-store"}


@dataclass(eq=False)
class _Computation:
    """One sweep's task, and the number of requests that are waiting for it."""

    task: Task | None = None
    request_count: int = 0


@dataclass(eq=False)
class SweepOffer:
    """A sweep that one session's player may request, for as long as the session's cache holds this object."""

    executor: TaskExecutor
    session_id: str
    setting: Setting[Any]  # the one that varies. Its value in `optimizer_config` is ignored
    problem: Problem
    optimizer_config: OptimizerConfig
    points: PointSample
    menus: TrainingMenus
    threshold: float
    token: str = field(default_factory=lambda: uuid4().hex)
    computation: _Computation | None = None

    def __post_init__(self) -> None:
        _offers_by_token[self.token] = self

    @property
    def url(self) -> str:
        """The sweep's URL, relative to the page. It cannot be guessed."""
        return f"{_URL_PREFIX}{self.token}"


# Both are weak, so that neither keeps the data of an offer that its session's cache has evicted.
_offers_by_token = WeakValueDictionary[str, SweepOffer]()
_computations_by_digest = WeakValueDictionary[bytes, _Computation]()


def compute_sweep(
    setting: Setting[Any],
    problem: Problem,
    optimizer_config: OptimizerConfig,
    points: PointSample,
    menus: TrainingMenus,
    threshold: float,
    progress: ProgressCallback,
) -> bytes:
    """Train a run for each stop of the slider of `setting`, and return their payload, compressed with gzip."""
    train_sweep = train_rate_sweep if setting is OptimizerConfig.learning_rate else train_iteration_sweep
    payload = build_sweep_payload(setting, train_sweep(problem, optimizer_config, progress), points, menus, threshold)
    return gzip.compress(payload.encode(), _GZIP_LEVEL)


def _find_computation(offer: SweepOffer) -> _Computation:
    """Return the computation of `offer`, which it shares with any offer whose inputs have the same content."""
    if offer.computation is None:
        problem = offer.problem
        problem_inputs = problem.dataset, problem.model_config, problem.holdout_counts
        inputs = offer.setting.url_key, offer.optimizer_config, offer.points, offer.menus, offer.threshold
        digest = hashlib.sha256(pickle.dumps((problem_inputs, inputs))).digest()
        offer.computation = _computations_by_digest.setdefault(digest, _Computation())
    return offer.computation


async def _wait_for_sweep(offer: SweepOffer, request: Request) -> bytes | None:
    """Return the sweep of `offer`. Return None if `request` is aborted, or is a prefetch from a busy server."""
    computation = _find_computation(offer)
    task = computation.task
    # `is_cancelled` is read last, because a worker can finish cancelling the task between the two reads.
    if task is None or (task.is_cancel_requested and not task.future.done()) or task.is_cancelled:
        if _PREFETCH_HEADER in request.headers and offer.executor.is_other_session_active(offer.session_id):
            return None
        args = offer.setting, offer.problem, offer.optimizer_config, offer.points, offer.menus, offer.threshold
        task = computation.task = offer.executor.submit(offer.session_id, compute_sweep, args, reports_progress=True)
    computation.request_count += 1
    try:
        while not (task.future.done() or await request.is_disconnected()):
            task.reset_idle_timeout()
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
    finally:
        computation.request_count -= 1
        if not computation.request_count:
            task.cancel()
    # The executor has logged any failure, and the sliders work without a sweep.
    return task.future.result() if task.future.done() and not task.future.exception() else None


class SweepMiddleware:
    """Answers requests for `SweepOffer.url` with the sweep's JSON, or with 204 No Content if it is unavailable."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        _, prefix, token = scope.get("path", "").rpartition(f"/{_URL_PREFIX}")
        if scope["type"] != "http" or not prefix or "/" in token:
            await self._app(scope, receive, send)
            return
        offer = _offers_by_token.get(token)
        content = await _wait_for_sweep(offer, Request(scope, receive)) if offer else None
        if content is None:
            response = Response(status_code=204, headers=_NO_STORE_HEADERS)
        else:
            headers = _NO_STORE_HEADERS | {"Content-Encoding": "gzip"}
            response = Response(content, headers=headers, media_type="application/json")
        await response(scope, receive, send)
