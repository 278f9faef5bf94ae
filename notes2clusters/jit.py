"""The decorator behind every compiled loop."""

import contextlib
from collections.abc import Callable
from typing import Any

import numba


def kernel(*, fastmath: set[str] | None = None) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function so that it releases the GIL, and cache it where a folder is writable.

    Kernels are serial; `parallel.thread_map` runs them on fixed blocks, which keeps results
    independent of the number of threads. A kernel calls only kernels of its own file, because
    numba's cache does not notice changes elsewhere.
    """

    def compile_lazily(function: Callable[..., Any]) -> Any:
        options: dict[str, Any] = {"fastmath": fastmath or False, "no_cfunc_wrapper": True}
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        with contextlib.suppress(RuntimeError):  # a read-only install compiles on every start
            compiled.enable_caching()
        return compiled

    return compile_lazily
