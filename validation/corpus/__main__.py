"""Records the corpus with the installed build, or compares two records.

    python -m validation.corpus record before.csv [--match REGEX]
    python -m validation.corpus compare before.csv after.csv

`compare` lists each fit whose log-likelihood fell or whose status got worse, and then exits with 1.
"""

import argparse
import csv
import math
import re
import sys
import time
import warnings
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import skewfit as sf

from .cases import Case, list_cases

STATUS_RANKS = {"converged": 0, "boundary": 1, "degenerate": 2, "failed": 3, "input error": 4}
LOGLIK_TOLERANCE = 1e-3
"""Far below a difference that matters to a test, and above the solver's stopping error."""


class Record(NamedTuple):
    name: str
    status: str
    loglik: float
    cpu_seconds: float


def run_case(case: Case) -> Record:
    data = case.make_data()
    start_time = time.process_time()
    try:
        fit = case.fit(data=data, threads=1)
        status, loglik = fit.status, fit.loglik
    except sf.InputError:
        status, loglik = "input error", math.nan
    return Record(case.name, status, loglik, time.process_time() - start_time)


def record_corpus(path: Path, pattern: str) -> None:
    warnings.simplefilter("ignore", sf.FitWarning)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(Record._fields)
        writer.writerows(run_case(case) for case in list_cases() if re.search(pattern, case.name))


def read_records(path: Path) -> dict[str, Record]:
    with path.open(newline="") as file:
        _header, *rows = csv.reader(file)
    return {
        name: Record(name, status, float(loglik), float(cpu_seconds))
        for name, status, loglik, cpu_seconds in rows
    }


def is_regression(before: Record, after: Record) -> bool:
    if STATUS_RANKS[after.status] > STATUS_RANKS[before.status]:
        return True
    was_usable = before.status in ("converged", "boundary")
    return was_usable and after.loglik < before.loglik - LOGLIK_TOLERANCE


def compare_records(before: dict[str, Record], after: dict[str, Record]) -> int:
    """Prints the regressions and the CPU time of each design. Returns the number of regressions."""
    pairs = [(record, after[name]) for name, record in before.items() if name in after]
    regressions = [pair for pair in pairs if is_regression(*pair)]
    for old, new in regressions:
        print(f"{old.name}: {old.status} {old.loglik:.4f} -> {new.status} {new.loglik:.4f}")

    pairs_by_design = defaultdict(list)
    for old, new in pairs:
        pairs_by_design[old.name.split("/")[0]].append((old.cpu_seconds, new.cpu_seconds))
    for design, times in pairs_by_design.items():
        old_seconds, new_seconds = map(sum, zip(*times, strict=True))
        print(f"{design:30} {len(times):4} fits {old_seconds:7.2f} s -> {new_seconds:7.2f} s")
    improved_count = sum(new.loglik > old.loglik + LOGLIK_TOLERANCE for old, new in pairs)
    print(f"{len(pairs)} fits: {len(regressions)} worse, {improved_count} with a higher maximum")
    return len(regressions)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m validation.corpus",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True)
    record_parser = commands.add_parser("record")
    record_parser.add_argument("output", type=Path)
    record_parser.add_argument("--match", default="", help="only the cases whose name matches")
    compare_parser = commands.add_parser("compare")
    compare_parser.add_argument("before", type=Path)
    compare_parser.add_argument("after", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "record":
        record_corpus(arguments.output, arguments.match)
        return 0
    return int(compare_records(read_records(arguments.before), read_records(arguments.after)) > 0)


if __name__ == "__main__":
    sys.exit(main())
