"""What the benchmarks share: generated inputs, one home, and timed commands."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import Cost, measure


@dataclass(frozen=True)
class Result:
    work: str
    ours: Cost
    baseline: Cost | None = None


@dataclass(frozen=True)
class Bench:
    folder: Path
    scale: float

    def input(self, name: str, generate: Callable[[Path], object]) -> Path:
        """Generated once and kept, since generating can take longer than building."""
        path, done = (self.folder / "inputs" / f"{self.scale:g}" / part for part in (name, f"{name}.done"))
        if not done.exists():
            print(f"Generating {name} (synthetic)", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            generate(path)
            done.touch()
        return path

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        os.sync()  # so that one run does not pay for another's writes
        return self.folder / name

    def baseline(self, name: str, origin: Path) -> Cost:
        cost = measure(sys.executable, Path(__file__).with_name("baselines.py"), name, origin, self.fresh("baseline"))
        self.fresh("baseline")
        return cost

    def floor(self, source: str, origin: Path) -> Cost:
        """What no model can save of the home's last build: reading the input into a lake, and writing the tables."""
        script, home = Path(__file__).with_name("floor.py"), self.folder / "home"
        start_up = measure(sys.executable, script)
        cost = measure(sys.executable, script, source, origin, home, self.fresh("floor")).less(start_up)
        self.fresh("floor")
        return cost

    def run(self, *words: object) -> Cost:
        return measure(sys.executable, "-m", "gputrace", *words, "--home", self.folder / "home")

    def build(self, source: str, origin: Path, *flags: str, keep_home: bool = False) -> Cost:
        if not keep_home:
            self.fresh("home")
        os.sync()
        return self.run("build", source, "--from", origin, *flags)

    def small_build(self, source: str, origin: Path, *flags: str) -> Cost:
        """The quicker of two, since a slow start-up would flatter the times that it is taken from."""
        return min((self.build(source, origin, *flags) for _ in range(2)), key=lambda cost: cost.seconds)
