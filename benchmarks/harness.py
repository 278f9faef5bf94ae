"""What every benchmark needs: arguments, a stopwatch, peak memory and a Markdown table."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")


def parser(description: str | None) -> argparse.ArgumentParser:
    """A command line with `--data`, the folder of public data sets."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, default=Path("../shared/data"))
    return arguments


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result of `work()` and the seconds that it took."""
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def measured_process(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None
) -> tuple[float, float]:
    """Run a command; return its seconds and its peak resident memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def measured_command(
    arguments: Sequence[str | Path], env: Mapping[str, str] | None = None
) -> tuple[float, float]:
    """`measured_process` of a notes2clusters command."""
    return measured_process([sys.executable, "-m", "notes2clusters", *arguments], env)


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print rows as Markdown, with three decimals below 1 and fewer above."""

    def shown(value: Any) -> str:
        if not isinstance(value, float):
            return str(value)
        return f"{value:,.{3 if abs(value) < 1 else 2 if abs(value) < 10 else 1}f}"

    headers = list(dict.fromkeys(header for row in rows for header in row))
    lines = [headers, ["---"] * len(headers)]
    lines += [[shown(row.get(header, "")) for header in headers] for row in rows]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)
