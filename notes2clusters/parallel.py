"""Run independent pieces of work on threads or on a Dask cluster, with the same results."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from notes2clusters import progress
from notes2clusters.errors import UserError

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Workers:
    jobs: int
    client: Any = None


_workers: ContextVar[_Workers | None] = ContextVar("workers", default=None)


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
        client = stack.enter_context(_connect(scheduler, jobs)) if scheduler else None
        stack.enter_context(threadpool_limits(1))
        stack.callback(_workers.reset, _workers.set(_Workers(jobs, client)))
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """Do the work within the block on the calling thread."""
    token = _workers.set(_Workers(1))
    try:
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
            return _on_cluster(client, function, pending, shared, advance)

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


def _connect(scheduler: str, jobs: int) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UserError('--scheduler needs Dask. Install it with: pip install ".[dask]"') from None
    if scheduler == "local":
        return Client(n_workers=jobs, threads_per_worker=1, dashboard_address=None)
    try:
        return Client(scheduler)
    except (OSError, ValueError):
        raise UserError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`, "
            "or use --scheduler local."
        ) from None


@dataclass(frozen=True)
class _Opaque:
    """Keeps Dask from looking for tasks inside an argument."""

    value: Any


def _unchanged(value: _Opaque) -> _Opaque:
    return value


def _remote_call(function: Callable[..., Result], item: _Opaque, shared: _Opaque) -> Result:
    with workers(jobs=1):
        return function(item.value, *shared.value)


def _on_cluster(
    client: Any,
    function: Callable[..., Result],
    items: list[Any],
    shared: tuple[Any, ...],
    advance: Callable[[], None],
) -> list[Result]:
    from distributed import as_completed

    # Submitted rather than scattered: the scheduler can then restore it after a worker dies.
    common = client.submit(_unchanged, _Opaque(shared), pure=False)
    futures = [
        client.submit(_remote_call, function, _Opaque(item), common, pure=False) for item in items
    ]
    for _ in as_completed(futures):
        advance()
    return list(client.gather(futures))
