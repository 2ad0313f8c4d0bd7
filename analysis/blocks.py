"""Large work is cut into blocks, which stay in the processor's cache and spare whole temporary copies."""

from collections.abc import Iterator

BLOCK_CELLS = 1 << 17


def blocks(count: int, cells_each: int, cells: int = BLOCK_CELLS) -> Iterator[slice]:
    """Cut `count` rows or columns into runs of about so many cells."""
    step = max(1, cells // max(1, cells_each))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))
