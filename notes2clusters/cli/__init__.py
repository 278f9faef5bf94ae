"""The command line: parse, call, print. Heavy imports wait until a command runs."""

import atexit
import gc
import io
import sys

from notes2clusters.cli import diseases, terminology, visits
from notes2clusters.cli.options import app
from notes2clusters.errors import UserError

__all__ = ["app", "diseases", "main", "terminology", "visits"]


def main() -> None:
    """A user's mistake, or the system's refusal, is one message and exit code 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack Polish letters
        sys.stdout.reconfigure(errors="replace")
    # A run makes millions of small objects and hardly any cycles, so frequent collection is waste.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)  # spares the last collection too
    try:
        app()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(
            f"Error: {error.filename or 'A file'} cannot be written or read: {error.strerror or error}. "
            "Free some space, close the file in other programs, or choose another folder.",
            file=sys.stderr,
        )
        sys.exit(2)
