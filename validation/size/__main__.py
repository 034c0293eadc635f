"""Measures the size of default 5% tests: python -m validation.size [--samples N] [DESIGN ...]

Prints a Markdown table. The exit status is 1 if a test rejects in over 7.5% of the samples, in
under 3% without being declared conservative, or is unavailable in over 10%.
"""

import argparse
import importlib
import pkgutil
import sys
import warnings
from pathlib import Path

import skewfit as sf

from .harness import Design, RejectionRate, measure_rates


def load_groups() -> dict[str, list[Design]]:
    """Returns the DESIGNS of each module of this package, by module name."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    names = [module.name for module in modules if module.name not in ("__main__", "harness")]
    return {name: importlib.import_module(f"{__package__}.{name}").DESIGNS for name in names}


def format_row(design: Design, rate: RejectionRate) -> str:
    notes = [] if rate.is_acceptable else ["FAILED"]
    if rate.missing_fraction > 0:
        notes.append(f"unavailable in {100 * rate.missing_fraction:.1f}%")
    if rate.conservative_reason:
        notes.append(f"conservative: {rate.conservative_reason}")
    percentage = f"{100 * rate.rate:.1f} ± {100 * rate.monte_carlo_error:.1f}"
    return f"| {design.name} | {rate.test} | {percentage} | {'; '.join(notes)} |"


def main(argv: list[str]) -> int:
    groups = load_groups()
    choices = groups | {design.name: [design] for group in groups.values() for design in group}
    parser = argparse.ArgumentParser(prog="python -m validation.size", description=__doc__)
    parser.add_argument("designs", nargs="*", help=f"any of {', '.join(choices)}; default: all")
    parser.add_argument("--samples", type=int, help="overrides each design's number of samples")
    arguments = parser.parse_args(argv)
    if unknown := set(arguments.designs) - set(choices):
        parser.error(f"unknown design '{unknown.pop()}'; choose from {', '.join(choices)}")

    warnings.simplefilter("ignore", sf.FitWarning)
    print("| Design | Test | Rejected, % | Remarks |\n|---|---|---|---|")
    has_failure = False
    for name in arguments.designs or groups:
        for design in choices[name]:
            for rate in measure_rates(design, arguments.samples):
                print(format_row(design, rate), flush=True)
                has_failure |= not rate.is_acceptable
    return int(has_failure)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
