"""The `swinecat` command. Each subcommand imports what it needs, so that `--help` is instant."""

import atexit
import gc
import io
import logging
import sys
import warnings
from typing import Annotated

import typer

from swinecat.cli import (
    audit,
    calibrate,
    compare,
    evaluate,
    explain,
    fetch,
    models,
    predict,
    screen,
    serve,
    train,
)
from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log
from swinecat.common.text import printable
from swinecat.common.version import __version__

app = typer.Typer(
    help="Names the eye disease in a colour fundus photograph. "
    "For research use; not a medical device.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    predict.predict,
    screen.screen,
    explain.explain,
    serve.serve,
    train.train,
    evaluate.evaluate,
    calibrate.calibrate,
    compare.compare,
    audit.audit,
    models.export,
    fetch.fetch,
    models.models,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"swinecat {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, since a progress bar stands in for it.
        print(printable(record.getMessage()), file=sys.stderr, flush=True)


def _start_and_end_sooner() -> None:
    """Neither OpenVINO's converter nor a search for garbage at the exit is of any use."""
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:  # the process is ours alone
        _start_and_end_sooner()
    if isinstance(sys.stdout, io.TextIOWrapper):  # any file name must be printable
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A file that matters gets our own message, and theirs may quote a patient's details.
    warnings.filterwarnings("ignore", module="PIL|pydicom")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="swinecat")
    except SwinecatError as error:
        log.error("Error: %s", error)
        sys.exit(2)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        log.error(
            "Error: %s%s. Check the path, its rights and the free space.",
            error.strerror or error,
            where,
        )
        sys.exit(2)
