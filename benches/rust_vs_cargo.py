"""Times Faultmark on one Rust submission, against a rebuild and `cargo test` for each fault.

Usage: python3 benches/rust_vs_cargo.py target/release/faultmark

For each fault that Faultmark ran, Cargo gets a one-line change to the task's function, rebuilds
incrementally and runs the tests. Both start with their libraries built. Two cheaper ways are timed
too: running only that task's tests, and rebuilding without running any.
"""

from __future__ import annotations

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SUBMISSION = Path(__file__).parent.parent / "fixtures/hw5/class-rust/by-the-book"
REPEATS = 5


@dataclass
class Cost:
    cpu: float = 0.0
    wall: float = 0.0

    def __add__(self, other: Cost) -> Cost:
        return Cost(self.cpu + other.cpu, self.wall + other.wall)

    def run(self, *command: str | Path, **options: Any) -> None:
        """Runs a command, and adds its time and that of all that it started."""
        cpu, wall = children_cpu(), time.perf_counter()
        subprocess.run(command, capture_output=True, **options)
        self.cpu += children_cpu() - cpu
        self.wall += time.perf_counter() - wall


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def with_faultmark(faultmark: str, scratch: Path) -> tuple[Cost, dict[str, list[str]]]:
    """The median cost of grading, and each task's faults."""
    shutil.copytree(SUBMISSION, scratch / "class/student")
    costs = [Cost() for _ in range(1 + REPEATS)]
    for number, cost in enumerate(costs):
        out = scratch / f"results-{number}"
        cost.run(faultmark, "grade", "hw5", scratch / "class", "--out", out, check=True)
    result = json.loads((out / "students/student/result.json").read_text())
    tasks = [task for task in result["tasks"] if task["test"] == "valid"]
    assert tasks and all(task["score"] == task["max"] for task in tasks)
    faults = {task["id"]: list(task["faults"]) for task in tasks}
    return sorted(costs[1:], key=lambda cost: cost.wall)[REPEATS // 2], faults


def with_cargo(faultmark: str, scratch: Path, faults: dict[str, list[str]]) -> dict[str, Cost]:
    project = scratch / "project"
    Cost().run(faultmark, "starter", "hw5", "--language", "rust", "--out", project, check=True)
    shutil.copytree(SUBMISSION, project, dirs_exist_ok=True)
    (scratch / "Desktop").mkdir()
    shutil.copy(SUBMISSION.parent.parent / "words.txt", scratch / "Desktop")
    # The word lists go to a desktop in the scratch folder.
    runner = f'target."cfg(unix)".runner = ["env", "HOME={scratch}"]'
    test = ("cargo", "test", "--config", runner)
    Cost().run(*test, "die", cwd=project, check=True)
    rebuilds, own_tests, all_tests = Cost(), Cost(), Cost()
    for task, ids in faults.items():
        function = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), task)
        for path in (project / "src").iterdir():
            original = path.read_text()
            start = re.search(rf"pub fn {function}\(.*\n", original)
            if not start:
                continue
            for fault in ids:
                change = f'std::hint::black_box("{fault}");\n'
                path.write_text(original[: start.end()] + change + original[start.end() :])
                rebuilds.run(*test, "--lib", "--no-run", cwd=project, check=True)
                own_tests.run(*test, "--lib", function, cwd=project)
                all_tests.run(*test, "--lib", cwd=project)
    return {
        "cargo test": rebuilds + all_tests,
        "one task's tests": rebuilds + own_tests,
        "rebuilding alone": rebuilds,
    }


def main() -> None:
    faultmark = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        ours, faults = with_faultmark(faultmark, Path(folder))
        theirs = with_cargo(faultmark, Path(folder), faults)
    print(f"{sum(map(len, faults.values()))} faults")
    for name, cost in {"faultmark": ours, **theirs}.items():
        print(
            f"{name:20} {cost.cpu:7.2f} s CPU ({cost.cpu / ours.cpu:5.1f}x)"
            f" {cost.wall:7.2f} s wall ({cost.wall / ours.wall:5.1f}x)"
        )


if __name__ == "__main__":
    main()
