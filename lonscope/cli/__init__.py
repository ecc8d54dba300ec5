"""The command line. A command imports what it needs when it runs, so that the rest stay quick."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence

from lonscope.cli.parser import build_parser
from lonscope.errors import LonscopeError
from lonscope.runtime import progress
from lonscope.runtime.terminal import printable
from lonscope.spelling import Flags, spelled


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as Python has it for standard error
    gc.set_threshold(50_000)  # or the collector would walk all the libraries, again and again
    options = vars(build_parser().parse_args(arguments))
    command = options.pop("command")
    try:
        with warnings.catch_warnings(), spelled(Flags()):
            warnings.showwarning = _show_warning
            command(**options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("\nInterrupted. The same command goes on where this one stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader has gone, as 'head' does; Python would else complain while flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except LonscopeError as error:
        print(printable(f"lonscope: {error}", keep="\n\t"), file=sys.stderr)
        return 2
    except OSError as error:
        print(
            f"lonscope: {error}. Check the path, its permissions and the free disk space, "
            "and run the command again.",
            file=sys.stderr,
        )
        return 2
    return 0


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    progress.say(f"Warning: {message}")
