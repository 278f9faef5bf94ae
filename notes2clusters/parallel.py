"""Run independent pieces of work on threads or on a Dask cluster, with the same results."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from notes2clusters import dask_cluster, progress

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Workers:
    jobs: int
    client: Any = None


_workers: ContextVar[_Workers | None] = ContextVar("workers", default=None)
_turn = threading.RLock()


def available_cores() -> int:
    """The number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Use `jobs` threads within the block, and a Dask `scheduler` (an address or "local").

    BLAS and OpenMP get one thread each, since their sums depend on the number of threads.
    """
    jobs = jobs or available_cores()
    with ExitStack() as stack:
        client = stack.enter_context(dask_cluster.connected(scheduler, jobs)) if scheduler else None
        stack.enter_context(threadpool_limits(1))
        stack.callback(_workers.reset, _workers.set(_Workers(jobs, client)))
        yield


@contextmanager
def one_thread_if(is_small: bool) -> Iterator[None]:
    """Do small work on the calling thread, and one such piece at a time.

    Its time goes to Python itself, and threads that take turns at the interpreter's lock need up
    to twice as long as one alone.
    """
    if not is_small:
        yield
        return
    token = _workers.set(_Workers(1))
    try:
        with _turn:
            yield
    finally:
        _workers.reset(token)


@contextmanager
def default_workers() -> Iterator[None]:
    """`workers()`, unless the caller has chosen some. For the entry points that users call."""
    with workers() if _workers.get() is None else nullcontext():
        yield


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `function` to each item on this machine's threads; results keep the items' order.

    The caller works through the items beside one shared pool, so calls may nest.
    """
    pending = list(items)
    jobs = _current().jobs
    if jobs == 1 or len(pending) < 2:
        return [function(item) for item in pending]
    results: list[Any] = [None] * len(pending)
    queue = iter(range(len(pending)))
    stopped = threading.Event()

    def drain() -> None:
        try:
            while not stopped.is_set() and (index := next(queue, None)) is not None:
                results[index] = function(pending[index])
        finally:
            stopped.set()

    pool = _pool(jobs, os.getpid())
    assistants = [
        pool.submit(copy_context().run, drain) for _ in range(min(jobs, len(pending)) - 1)
    ]
    drain()
    for assistant in assistants:
        if not assistant.cancel():
            assistant.result()
    return results


def distribute(
    function: Callable[..., Result], items: Iterable[Any], *shared: Any, label: str | None = None
) -> list[Result]:
    """Call `function(item, *shared)` for each item, on the Dask cluster if there is one.

    `function` is a pure module-level function, and its arguments and result can be pickled.
    `label` names the step in the progress display.
    """
    pending = list(items)
    client = _current().client
    with progress.step(label, len(pending)) as advance:
        if client is not None and len(pending) > 1:
            return dask_cluster.apply(
                client, partial(_on_one_thread, function), pending, shared, advance
            )

        def apply(item: Any) -> Result:
            result = function(item, *shared)
            advance()
            return result

        return thread_map(apply, pending)


def blocks(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into slices of `size`. A fixed size keeps sums reproducible."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def _current() -> _Workers:
    return _workers.get() or _Workers(available_cores())


@cache
def _pool(jobs: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(jobs, initializer=threadpool_limits, initargs=(1, "openmp"))


def _on_one_thread(function: Callable[..., Result], *arguments: Any) -> Result:
    """How a Dask worker calls a function: the cluster decides how many run at once."""
    with workers(jobs=1):
        return function(*arguments)
