"""The arguments with which pandas reads a file as this package does, where there are any."""

from pcascope.analysis.arrays import Mask
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.reading.columns import Tally
from pcascope.analysis.reading.containers import Unpacked
from pcascope.analysis.reading.grid import Grid
from pcascope.analysis.reading.numerals import Kind
from pcascope.analysis.reading.tokens import Text
from pcascope.analysis.table import PandasArguments


def pandas_arguments(
    file: Unpacked, text: Text, grid: Grid, tally: Tally, numeric: Mask, options: ReadOptions
) -> PandasArguments | None:
    cleaned = tally.counts[[*range(Kind.DRESSED, Kind.BLANK), Kind.CODED, Kind.WORD]][:, numeric].any()
    gapless = grid.lines[-1] - grid.lines[0] + 1 == len(grid.lines)
    # pandas miscounts the lines to skip where they end in a bare carriage return.
    if text.bare_returns or not file.alone or cleaned or not gapless or not grid.regular:
        return None
    arguments: PandasArguments = {
        "sep": r"\s+" if options.separator == "space" else text.separator,
        "encoding": text.encoding,
        "compression": file.compression,
        "skiprows": int(grid.lines[0]) - 1,
        "header": None,
        "nrows": len(grid.lines),
        "decimal": "," if options.decimal == "comma" else ".",
        "skipinitialspace": True,
    }
    if len(grid.columns) != grid.widest:
        arguments["usecols"] = tuple(grid.columns.tolist())
    if grid.markers:
        arguments["na_values"] = tuple(sorted(grid.markers))
    return arguments
