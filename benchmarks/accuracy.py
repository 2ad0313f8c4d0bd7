"""What the product claims on simulated tables, with no option given: python -m benchmarks.accuracy"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks import claims, design_accuracy, rule_accuracy

PARTS = {"designs": design_accuracy.report, "rules": rule_accuracy.report, "claims": claims.report}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--tables", type=int, default=200, help="for each design, or kind of noise")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int, help="processes; by default one per core")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        for part in options.parts or PARTS:
            PARTS[part](pool, options.tables, options.seed)


if __name__ == "__main__":
    main()
