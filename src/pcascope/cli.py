"""The pcascope command. Whatever is slow to import waits until a command needs it."""

import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from pcascope.analysis.notices import InputError
from pcascope.commands.options import with_analysis_options
from pcascope.service.desk import is_at_desk, open_in_browser
from pcascope.service.settings import checked_settings

DataDir = Annotated[Path | None, Option(metavar="DIR", help="Where tables and results are kept.")]

REFUSED = 2

command = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("pcascope", version("pcascope"))
        raise typer.Exit


@command.callback(invoke_without_command=True)
def pcascope(
    context: typer.Context,
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Principal component analysis, with the tests that say what is real."""
    if not context.invoked_subcommand:
        print(context.get_help())


@command.command()
def serve(
    file: Annotated[
        Path | None, Argument(metavar="FILE", exists=True, dir_okay=False, help="A table to open.")
    ] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port; 0 takes a free one.")] = 8050,
    data_dir: DataDir = None,
    browser: Annotated[
        bool | None, Option(help="Open the page. By default, when run from a terminal on a desktop.")
    ] = None,
) -> None:
    """Serve the dashboard."""
    settings = checked_settings(data_dir)
    from pcascope.app import create_app
    from pcascope.service.serve import serve

    def announce(url: str) -> None:
        print(f"PCAscope is at {url}", flush=True)
        if browser or (browser is None and is_at_desk()):
            open_in_browser(url)

    serve(lambda: create_app(settings), settings, host=host, port=port, file=file, on_ready=announce)


@command.command()
def worker() -> None:
    """Take a server's jobs, and serve nothing."""
    settings = checked_settings()
    from pcascope.service.serve import work

    work(settings)


@command.command()
def tables(
    delete: Annotated[
        list[str] | None, Option(metavar="ID", help="Delete this table for good. A link will do as well.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """List or delete the tables that a server has stored."""
    settings = checked_settings(data_dir)
    from pcascope.commands.tables import delete_tables, list_tables
    from pcascope.service.store import Store

    if not (settings.data_dir / "format").exists():
        raise InputError(f"No server has stored anything in {settings.data_dir}.")
    if delete:
        delete_tables(Store(settings), delete)
    else:
        list_tables(Store(settings))


@command.command()
@with_analysis_options
def analyze(
    files: Annotated[list[Path], Argument(metavar="FILE", readable=False, help="The tables.")],
    json: Annotated[bool, Option("--json", help="Print one line of JSON for each file.")] = False,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the tables, report and script here.")
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Stop after the PCA and the permutation test.")] = False,
    **values: object,
) -> None:
    """Analyse tables, with the same code and defaults as the page."""
    limits = checked_settings().limits
    from pcascope.analysis.options.checking import checked_options
    from pcascope.commands.analyze import analyze_files

    options = checked_options({name: value for name, value in values.items() if value is not None}, limits)
    if not analyze_files(files, options, limits, as_json=json, out=out, quick=quick):
        raise typer.Exit(REFUSED)


def main() -> None:
    # NumPy on macOS uses Accelerate, whose threads threadpoolctl cannot limit.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe's code page lacks ≤ and most scripts
    try:
        sys.exit(command(prog_name="pcascope", standalone_mode=False))
    except (typer.TyperException, InputError, OSError) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        print("pcascope:", *message.split(), file=sys.stderr)
        sys.exit(REFUSED)
