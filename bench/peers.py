"""Times skewfit beside its peers, and checks that its answers are no worse.

Prints Markdown. The exit status is 1 if one of our calls fails or gives a worse answer.
"""

import argparse
import statistics
import sys
from dataclasses import dataclass

import numpy as np

from .metrics import AccuracyMetric
from .report import duration, figure, machine, progress, table
from .tools import Floats, Run, Tool
from .workloads import WORKLOADS, Workload

BUDGET = 0.5  # CPU seconds of repeats for each tool


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    metric: AccuracyMetric
    runs: dict[str, Run]
    losses: dict[str, Floats]
    absences: list[str]

    @property
    def fastest_peer(self) -> str | None:
        peers = [name for name in self.runs if name != "skewfit"]
        return min(peers, key=lambda name: self.runs[name].seconds, default=None)

    @property
    def ratio(self) -> float | None:
        if self.fastest_peer is None or "skewfit" not in self.runs:
            return None
        return self.runs[self.fastest_peer].seconds / self.runs["skewfit"].seconds

    @property
    def is_no_worse(self) -> bool:
        if "skewfit" not in self.runs:
            return False
        return bool(np.all(self.shortfall("skewfit") <= self.metric.tolerance))

    def shortfall(self, name: str) -> Floats:
        best: Floats = np.fmin.reduce(list(self.losses.values()))
        return self.losses[name] - best


def measure(workload: Workload) -> Outcome:
    progress(workload.title)
    case = workload.set_up()
    outcome = Outcome(workload, case.metric, runs={}, losses={}, absences=[])
    tools: list[Tool] = [case.skewfit_tool, *case.peers]
    for tool in tools:
        try:
            run = tool.run(BUDGET)
            outcome.losses[tool.name] = np.ravel(case.metric.loss(run.answer))
            outcome.runs[tool.name] = run
        except Exception as error:  # A tool that is missing or breaks must not end the run.
            reason = " ".join(str(error).split())[:200]
            outcome.absences.append(f"{tool.name} ({type(error).__name__}: {reason})")
    return outcome


def speed_row(outcome: Outcome) -> list[str]:
    title, target = outcome.workload.title, outcome.workload.target
    peer, ratio = outcome.fastest_peer, outcome.ratio
    if peer is None or ratio is None:
        return [title, "", "", "", "", f"{target}x", "**not measured**"]
    verdict = "met" if ratio >= target else "**missed**"
    return [
        title,
        duration(outcome.runs["skewfit"].seconds),
        peer,
        duration(outcome.runs[peer].seconds),
        f"{figure(ratio)}x",
        f"{target}x",
        verdict if outcome.is_no_worse else "**worse answer**",
    ]


def accuracy_row(outcome: Outcome) -> list[str]:
    def score(name: str) -> str:
        values = outcome.shortfall(name) if outcome.metric.is_relative else outcome.losses[name]
        worst, failures = f"{np.fmax.reduce(values):.2g}", np.isnan(values).sum()
        return f"{worst}, with no answer to {failures}" if failures else worst

    peers = (
        f"{name} {score(name)} ({duration(run.seconds)})"
        for name, run in outcome.runs.items()
        if name != "skewfit"
    )
    skewfit_score = score("skewfit") if "skewfit" in outcome.runs else ""
    return [outcome.workload.title, outcome.metric.measure, skewfit_score, "; ".join(peers)]


def print_report(outcomes: list[Outcome]) -> None:
    header = ["Workload", "skewfit", "Fastest peer", "Its time", "Ratio", "Target", "Result"]
    print(table(header, map(speed_row, outcomes)))
    if ratios := [outcome.ratio for outcome in outcomes if outcome.ratio is not None]:
        mean = figure(statistics.geometric_mean(ratios))
        print(f"The geometric mean of the {len(ratios)} ratios is **{mean}x**.\n")
    header = ["Workload", "Measure (lower is better)", "skewfit", "Each peer (its time)"]
    print(table(header, map(accuracy_row, outcomes)))
    for outcome in outcomes:
        for absence in outcome.absences:
            print(f"**Did not run** on {outcome.workload.title}: {absence}.\n")
    versions = {run.version for outcome in outcomes for run in outcome.runs.values()}
    print(f"Machine: {machine()}.\nVersions: {', '.join(sorted(versions, key=str.lower))}.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.peers", description=__doc__)
    parser.add_argument("names", nargs="*", choices=WORKLOADS, help="workloads; all by default")
    outcomes = [measure(WORKLOADS[name]) for name in parser.parse_args().names or WORKLOADS]
    print_report(outcomes)
    return 0 if all(outcome.is_no_worse for outcome in outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
