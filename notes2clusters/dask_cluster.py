"""Run a function on the workers of a Dask cluster. `parallel.distribute` is the way in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from notes2clusters.errors import UserError


@contextmanager
def connected(scheduler: str, jobs: int) -> Iterator[Any]:
    """A client of the scheduler at an address, or of `jobs` new processes if that is "local"."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise UserError('--scheduler needs Dask. Install it with: pip install ".[dask]"') from None
    if scheduler == "local":
        client = Client(n_workers=jobs, threads_per_worker=1, dashboard_address=None)
    else:
        try:
            client = Client(scheduler)
        except (OSError, ValueError):
            raise UserError(
                f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`, "
                "or use --scheduler local."
            ) from None
    # Inputs travel inside their tasks on purpose: the scheduler can then repeat a dead worker's.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        yield client


def apply(
    client: Any,
    function: Callable[..., Any],
    items: list[Any],
    shared: tuple[Any, ...],
    advance: Callable[[], None],
) -> list[Any]:
    """`function(item, *shared)` for each item. `shared` goes to each worker once."""
    from distributed import KilledWorker, as_completed

    common = client.submit(_unchanged, _Opaque(shared), pure=False)
    futures = [client.submit(_call, function, _Opaque(item), common, pure=False) for item in items]
    for _ in as_completed(futures):
        advance()
    try:
        results = list(client.gather(futures))
    except KilledWorker:
        raise UserError(
            "Several Dask workers died on one piece of work, most likely for lack of memory. Give "
            "them more with `dask worker --memory-limit`, or leave --scheduler out."
        ) from None
    for result in results:
        if isinstance(result, UserError):
            raise result
    return results


@dataclass(frozen=True, repr=False)
class _Opaque:
    """Keeps Dask from looking for tasks inside an argument, and note text out of its logs."""

    value: Any


def _unchanged(value: _Opaque) -> _Opaque:
    return value


def _call(function: Callable[..., Any], item: _Opaque, shared: _Opaque) -> Any:
    try:
        return function(item.value, *shared.value)
    except UserError as error:  # raised here, it would be logged with a traceback
        return error
