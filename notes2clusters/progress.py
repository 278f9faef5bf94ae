"""Progress of long steps, shown only inside `showing`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

_display: ContextVar[Progress | None] = ContextVar("display", default=None)


@contextmanager
def showing(console: Console) -> Iterator[None]:
    """Draw a bar on `console` for each step that starts within the block."""
    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal) as display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


@contextmanager
def step(label: str | None, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Announce a step of `total` parts, and yield the function to call after each part."""
    display = _display.get()
    if display is None or label is None:
        yield lambda: None
        return
    task = display.add_task(label, total=total)
    yield lambda: display.advance(task)
    display.update(task, total=1, completed=1)
