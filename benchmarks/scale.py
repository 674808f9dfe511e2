"""Whether the engine slows down with history, or with the size of a workflow: `python -m benchmarks.scale`.

Two installations take turns at each measurement, so that the machine's drift falls on both alike.
"""

import argparse
import statistics
from collections.abc import Callable

from benchmarks import engine, history, rig
from benchmarks.engine import Figures, Workloads


def compare(
    titles: tuple[str, str], sides: list[Workloads], measure: Callable[[Workloads], Figures], turns: int
) -> None:
    for side in sides:
        side.burst()  # to warm up
    samples = [[measure(side) for side in sides] for _ in range(turns)]
    print(f"\n{'':28}{titles[0]:>16}{titles[1]:>16}{'ratio':>8}")
    for label in samples[0][0]:
        small, large = (statistics.median(turn[side][label] for turn in samples) for side in (0, 1))
        print(f"{label:28}{small:16.2f}{large:16.2f}{large / small:8.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000_000, help="of history, with a workflow for each hundred")
    parser.add_argument("--jobs", type=int, default=10_000, help="of the large workflow")
    options = parser.parse_args()
    print(rig.machine())
    with rig.installation() as new, rig.installation() as old:
        for site in (new, old):
            site.up("--workers", engine.SLOTS)
        sizes = [Workloads(new, 200, 200), Workloads(old, options.jobs, options.jobs)]
        compare(("200 jobs", f"{options.jobs:,} jobs"), sizes, Workloads.per_job, turns=1)
    with rig.installation() as new, rig.installation() as old:
        for site in (new, old):
            site.up("--workers", engine.SLOTS)
        history.fill(old, options.runs)
        ages = [Workloads(new), Workloads(old)]
        compare(
            ("empty", f"{options.runs:,} runs"), ages, lambda side: side.chain() | side.fan() | side.burst(), turns=11
        )


if __name__ == "__main__":
    main()
