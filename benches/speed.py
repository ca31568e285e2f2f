"""Times Faultmark beside other harnesses in one run. docs/speed.md gives the method."""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "fixtures" / "hw5" / "class"
BANK = ROOT / "examples" / "bank"
COPIES = 8
OWN_TESTS = """
import contextlib, glob, io, os, sys, time
spent = 0.0
for path in glob.glob(sys.argv[1] + "/*/*.py"):
    scope = {}
    source = open(path).read().replace("\\ntestAll()", "\\n")
    with contextlib.redirect_stdout(io.StringIO()):
        with contextlib.suppress(Exception):
            exec(source, scope)
        for name in [name for name in scope if name.startswith("test") and name != "testAll"]:
            start = time.process_time()
            with contextlib.suppress(Exception):
                scope[name]()
            spent += time.process_time() - start
print(spent)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    output: str


def measure(*command: str | Path, cwd: Path | None = None, **env: str) -> Cost:
    """CPU time is the whole machine's, so that no process escapes the count by being orphaned."""
    before, start = busy_seconds(), time.perf_counter()
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | env, stdin=subprocess.DEVNULL, capture_output=True
    )
    wall = time.perf_counter() - start
    if done.returncode not in (0, 1):
        sys.exit(f"{command} failed:\n{done.stderr.decode()}")
    return Cost(wall, busy_seconds() - before, done.stdout.decode())


def busy_seconds() -> float:
    user, nice, system = Path("/proc/stat").read_text().split()[1:4]
    return (int(user) + int(nice) + int(system)) / os.sysconf("SC_CLK_TCK")


def median_wall(times: int, *command: str | Path, cwd: Path | None = None) -> float:
    return statistics.median(measure(*command, cwd=cwd).wall for _ in range(times))


def make_class(size: int, folder: Path, first_line: str = "") -> None:
    """Cycles through the samples, but for `endless`, whose cost is only its time limit."""
    samples = sorted(path for path in SAMPLES.iterdir() if path.name != "endless")
    for number, sample in zip(range(size), cycle(samples)):
        student = folder / f"s{number:05}-{sample.name}"
        student.mkdir(parents=True)
        for file in sample.glob("*.py"):
            source = f"{first_line}STUDENT_NUMBER = {number}\n{file.read_text()}"
            (student / file.name).write_text(source)


def whole_class(binary: Path, work: Path, size: int, peer: Path | None) -> None:
    students, home = work / "class", work / "home"
    make_class(size, students)
    (home / "Desktop").mkdir(parents=True)
    shutil.copy(ROOT / "fixtures" / "hw5" / "words.txt", home / "Desktop")
    command: Sequence[str | Path] = (binary, "grade", "hw5", students, "--out", work / "results")
    ours = measure(*command, XDG_CACHE_HOME=str(work / "cold-cache"))
    floor = float(measure(sys.executable, "-c", OWN_TESTS, students, HOME=str(home)).output)
    print(f"class of {size}: {ours.cpu:.2f} CPU s, {ours.wall:.2f} s")
    print(f"  students' tests on their own code, once: {floor:.2f} CPU s")
    print(f"  all else: {(ours.cpu - floor) / size:.2f} CPU s a student")
    make_class(size, work / "forking", first_line="vars()\n")
    forking = measure(binary, "grade", "hw5", work / "forking", "--out", work / "forked")
    print(f"  with no run traceless: {forking.cpu:.2f} CPU s, {forking.wall:.2f} s")
    for mode in ("fork", "pytest") if peer else ():
        theirs = measure(sys.executable, str(peer), mode, students)
        ratios = f"{theirs.cpu / ours.cpu:.1f}x in CPU, {theirs.wall / ours.wall:.1f}x in wall time"
        print(f"  peer {mode}: {theirs.cpu:.1f} CPU s, {theirs.wall:.1f} s; {ratios}")


def self_check(binary: Path) -> None:
    tasks = ("--task", "isYahtzee", "--task", "dieToKeep")
    ours = median_wall(21, binary, "check", "hw5", SAMPLES / "by-the-book", *tasks)
    bare = median_wall(21, sys.executable, "-c", "pass")
    print(f"check of two tasks: {ours * 1000:.0f} ms, or {ours / bare:.1f} interpreter starts")


def pytest_course(binary: Path, work: Path) -> None:
    course = shutil.copytree(BANK, work / "bank")
    model, faulty = course / "fixtures" / "bank" / "model", course / "faulty" / "bank.py"
    command: Sequence[str | Path] = (binary, "check", course / "graders" / "bank.toml", model)
    faults = len(json.loads(measure(*command, "--json").output)["tasks"][0]["faults"])
    few = median_wall(5, *command)
    source = faulty.read_text()
    copies = (re.sub(r"(?m)^def (\w+)", rf"def \1_{number}", source) for number in range(COPIES))
    faulty.write_text("\n".join(re.sub(r"@alternative.*", "", copy) for copy in copies))
    each = (median_wall(5, *command) - few) / (faults * (COPIES - 1))
    theirs = median_wall(5, sys.executable, "-m", "pytest", "-qx", "--tb=no", cwd=model)
    print(f"pytest course: {few * 1000:.0f} ms for a whole check with {faults} faults")
    print(f"  each further fault: {each * 1000:.0f} ms")
    print(f"  a pytest process: {theirs * 1000:.0f} ms; {theirs / each:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=8)
    parser.add_argument("--peer", type=Path, help="a script run as `PEER fork|pytest CLASS`")
    parser.add_argument("--only", choices=["class", "check", "pytest", "reference"])
    args = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    binary = ROOT / "target" / "release" / "faultmark"
    os.environ["FAULTMARK_PYTHON"] = sys.executable
    with tempfile.TemporaryDirectory() as folder:
        if args.only in (None, "class"):
            whole_class(binary, Path(folder), args.students, args.peer)
        if args.only in (None, "check"):
            self_check(binary)
        if args.only in (None, "pytest"):
            pytest_course(binary, Path(folder))
    if args.only in (None, "reference"):
        example = ["-p", "faultmark-reference", "--example", "speed"]
        subprocess.run(["cargo", "run", "--release", "--quiet", *example], cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
