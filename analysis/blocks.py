"""Large work is cut into blocks, which stay in the processor's cache and spare whole temporary copies."""

from collections.abc import Iterator

CACHED_CELLS = 1 << 17
_FEWEST_CELLS = 1 << 15  # with fewer, the calls cost more than the arithmetic


def blocks(count: int, cells_each: int, cells: int | None = None) -> Iterator[slice]:
    """Cut `count` rows or columns into runs of about so many cells; by default, a small share of them all."""
    if cells is None:
        cells = min(CACHED_CELLS, max(_FEWEST_CELLS, count * cells_each // 32))
    step = max(1, cells // max(1, cells_each))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def product_blocks(count: int, size: int) -> Iterator[slice]:
    """Runs of rows for summing X'X. Each run passes over all size² sums, so a large size needs long runs."""
    long_run = min(count // 32, 4 * size) * size
    return blocks(count, size, long_run if long_run > CACHED_CELLS else None)
