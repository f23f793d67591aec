"""Times `gputrace build` beside a plain DuckDB script on generated inputs, and prints a Markdown table."""

import argparse
from pathlib import Path

from cases import CASES, Bench, Result
from gputrace.warehouse.graph import load_graph


def row(result: Result) -> str:
    ours, baseline = result.ours, result.baseline
    cells = [result.work, f"{ours.seconds:.3g} s", f"{ours.peak_bytes / 1e9:.2f} GB", "", "", ""]
    if baseline:
        ratio = ours.seconds / baseline.seconds
        cells[3:5] = f"{baseline.seconds:.3g} s, {baseline.peak_bytes / 1e9:.2f} GB", f"{ratio:.2f}x"
        if result.target:
            cells[5] = f"{result.target:g}x, {'met' if ratio <= result.target else 'missed'}"
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; default: all")
    parser.add_argument("--scale", type=float, default=1, help="a share of the full size, for a quick look")
    parser.add_argument("--folder", type=Path, default=Path("data/benchmarks"), help="needs about 30 GB")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - CASES.keys():
        parser.error(f"there is no case called {unknown.pop()}")
    load_graph()  # dbt parses the project once for each installation, not for each build
    bench = Bench(arguments.folder.resolve(), arguments.scale)
    print(f"Synthetic inputs at {arguments.scale:g} of full size.\n")
    print("| Work | gputrace | Peak memory | Baseline | Ratio | Target |\n|---|---|---|---|---|---|", flush=True)
    for name in arguments.cases or CASES:
        for result in CASES[name](bench):
            print(row(result), flush=True)


if __name__ == "__main__":
    main()
