"""The `seqsvm` command, and its exit codes."""

import gc
import io
import os
import sys
import traceback
from collections.abc import Callable
from typing import Annotated

import typer

from seqsvm.cli import check, compare, evaluate, explain, gram, init, inspect, predict, reference, review, run
from seqsvm.cli.console import ConsoleListener, say
from seqsvm.cli.interrupt import INTERRUPTED, watch_for_interrupt
from seqsvm.core.errors import Error
from seqsvm.core.progress import listening
from seqsvm.core.version import __version__

USER_ERROR, OUR_ERROR = 2, 1

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _add_commands(panel: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)


_add_commands("Pipelines", init.init, check.check, run.run, compare.compare, review.review, gram.gram)
_add_commands("Saved models", predict.predict, evaluate.evaluate, explain.explain, inspect.inspect)
_add_commands("Reference", reference.list_, reference.schema, reference.cache)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"seqsvm {__version__}")
        raise typer.Exit


@app.callback()
def _seqsvm(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Classify documents and protein sequences with kernel methods.

    Start with `seqsvm run viral`, or with `seqsvm init DATA` for your own files.
    """


def main() -> None:
    interrupted = watch_for_interrupt()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(1_000_000)  # importing and reading make many objects and little garbage
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")  # or its idle threads spin for 0.1 s, against ours
    try:
        code = invoke(sys.argv[1:])
    except Exception:
        code = OUR_ERROR
        if not interrupted.is_set():
            traceback.print_exc()
            say("This is a bug in seqsvm, not in your files. Please report it with the lines above.")
    if code == INTERRUPTED or (interrupted.is_set() and code):
        say("Interrupted.")
        os._exit(INTERRUPTED)  # without waiting for threads that are still inside compiled code
    gc.freeze()  # spares a last, slow collection
    sys.exit(code)


def invoke(arguments: list[str]) -> int:
    """Run a command and give its exit code. Only our own bugs are raised."""
    command = typer.main.get_command(app)
    try:
        try:
            with listening(ConsoleListener()):
                command.main(arguments, prog_name="seqsvm")
        finally:
            sys.stdout.flush()
    except SystemExit as ending:
        if not isinstance(ending.__context__, BrokenPipeError):
            return int(ending.code or 0)
        _discard_output()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as in `seqsvm predict … | head`
        _discard_output()
    except (Error, OSError, MemoryError) as error:
        for line in _explanation(error).splitlines():
            say(line, "" if line.startswith(" ") else "error")
        if isinstance(error, OSError):
            _discard_output()
        return USER_ERROR
    return 0


def _explanation(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "the machine ran out of memory; close other programs, or set --memory to what is really free"
    if isinstance(error, OSError):
        return f"{error.filename or 'cannot read or write'}: {error.strerror or error}"
    return str(error)


def _discard_output() -> None:
    """So that Python does not try, and fail, to flush it again on the way out."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
