"""The pcascope command. Whatever is slow to import waits until a command needs it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError
from typer import Argument, Option

from pcascope.analysis.notices import InputError
from pcascope.commands.options import with_analysis_options

if TYPE_CHECKING:
    from pcascope.service.settings import Settings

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
    data_dir: Annotated[Path | None, Option(metavar="DIR", help="Where tables and results are kept.")] = None,
) -> None:
    """Serve the dashboard."""
    settings = _settings(data_dir)
    from pcascope.app import create_app
    from pcascope.service.serve import serve

    def announce(url: str) -> None:
        print(f"PCAscope is at {url}", flush=True)

    serve(lambda: create_app(settings), settings, host=host, port=port, file=file, on_ready=announce)


@command.command()
def worker() -> None:
    """Take a server's jobs, and serve nothing."""
    settings = _settings()
    from pcascope.service.serve import work

    work(settings)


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
    limits = _settings().limits
    from pcascope.analysis.options.checking import checked_options
    from pcascope.commands.analyze import analyze_files

    options = checked_options({name: value for name, value in values.items() if value is not None}, limits)
    if not analyze_files(files, options, limits, as_json=json, out=out, quick=quick):
        raise typer.Exit(REFUSED)


def _settings(data_dir: Path | None = None) -> "Settings":
    from pcascope.service.settings import Settings

    try:
        return Settings(data_dir=data_dir) if data_dir else Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = f"PCASCOPE_{first['loc'][0]}: ".upper() if first["loc"] else ""
        raise InputError(f"{name}{first['msg'].removeprefix('Value error, ')}.") from None


def main() -> None:
    try:
        sys.exit(command(prog_name="pcascope", standalone_mode=False))
    except (typer.TyperException, InputError, OSError) as error:
        message = error.format_message() if isinstance(error, typer.TyperException) else str(error)
        print("pcascope:", *message.split(), file=sys.stderr)
        sys.exit(REFUSED)
