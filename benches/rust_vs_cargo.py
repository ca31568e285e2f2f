"""Times Faultmark on one Rust submission, against a rebuild and `cargo test` for each fault.

Usage: python3 benches/rust_vs_cargo.py target/release/faultmark

For each fault that Faultmark ran, Cargo gets a one-line change to the task's function, rebuilds
incrementally and runs that task's tests alone. Both start with their libraries built. The rebuilds
are also given by themselves, as a floor for any tool that compiles each fault.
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


def with_cargo(faultmark: str, scratch: Path, faults: dict[str, list[str]]) -> tuple[Cost, Cost]:
    """The cost of the rebuilds, and of the tests."""
    project = scratch / "project"
    Cost().run(faultmark, "starter", "hw5", "--language", "rust", "--out", project, check=True)
    shutil.copytree(SUBMISSION, project, dirs_exist_ok=True)
    test = ("cargo", "test", "--lib")
    Cost().run(*test, "--no-run", cwd=project, check=True)
    (scratch / "Desktop").mkdir()
    shutil.copy(SUBMISSION.parent.parent / "words.txt", scratch / "Desktop")
    # The word lists go to a desktop in the scratch folder.
    runner = f'target."cfg(unix)".runner = ["env", "HOME={scratch}"]'
    rebuilds, tests = Cost(), Cost()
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
                rebuilds.run(*test, "--no-run", cwd=project, check=True)
                tests.run(*test, "--config", runner, function, cwd=project)
    return rebuilds, tests


def main() -> None:
    faultmark = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        ours, faults = with_faultmark(faultmark, Path(folder))
        rebuilds, tests = with_cargo(faultmark, Path(folder), faults)
    both = Cost(rebuilds.cpu + tests.cpu, rebuilds.wall + tests.wall)
    print(f"{sum(map(len, faults.values()))} faults")
    for name, cost in (("faultmark", ours), ("rebuilds", rebuilds), ("rebuilds and tests", both)):
        print(
            f"{name:20} {cost.cpu:7.2f} s CPU ({cost.cpu / ours.cpu:5.1f}x)"
            f" {cost.wall:7.2f} s wall ({cost.wall / ours.wall:5.1f}x)"
        )


if __name__ == "__main__":
    main()
