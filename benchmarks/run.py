"""Times `gputrace build` beside a plain DuckDB script on generated inputs, and prints a Markdown table."""

import argparse
from pathlib import Path

import cases_growth
import cases_site
import cases_traces
from bench import Bench, Result
from gputrace.home.layout import Home
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.project import Project

CASES = {case.__name__: case for module in (cases_traces, cases_growth, cases_site) for case in module.CASES}


def ratio(result: Result) -> float:
    return result.ours.seconds / (result.baseline.seconds if result.baseline else 1)


def row(runs: tuple[Result, ...]) -> str:
    """The run with the median ratio, the range of the ratios and the highest peak."""
    ranked = sorted(runs, key=ratio)
    result, peak = ranked[len(ranked) // 2], max(run.ours.peak_bytes for run in runs)
    times = (f"{seconds:.4g} s" for seconds in (result.ours.seconds, result.ours.core_seconds))
    cells = [result.work, *times, f"{peak / 1e9:.2f} GB", "", ""]
    if baseline := result.baseline:
        spread = f" ({ratio(ranked[0]):.2f}-{ratio(ranked[-1]):.2f})" if len(runs) > 1 else ""
        cells[4:] = f"{baseline.seconds:.3g} s, {baseline.peak_bytes / 1e9:.2f} GB", f"{ratio(result):.2f}x{spread}"
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; default: all")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full size, for a quick look")
    parser.add_argument("--runs", type=int, default=1, help="repeat each case, and show the median")
    parser.add_argument("--folder", type=Path, default=Path("data/benchmarks"), help="needs about 60 GB")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - CASES.keys():
        parser.error(f"there is no case called {unknown.pop()}")
    load_graph(Project(Home(Path())))  # dbt parses the project once for each installation, not for each build
    bench = Bench(arguments.folder.resolve(), arguments.scale)
    print(f"Synthetic inputs at {arguments.scale:g} of full size.\n")
    print("| Work | Time | Processor time | Peak memory | Baseline | Ratio |\n|---|---|---|---|---|---|", flush=True)
    for name in arguments.cases or CASES:
        for runs in zip(*(list(CASES[name](bench)) for _ in range(arguments.runs)), strict=True):
            print(row(runs), flush=True)


if __name__ == "__main__":
    main()
