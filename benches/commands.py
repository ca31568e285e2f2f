"""Times each command on a small and a large input. docs/speed.md gives the figures."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from grading_day import make_class
from rust_vs_cargo import SUBMISSION, Cost

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
SHARDS = 4
FURTHER_FAULTS = 200
FAULT = """
[[task.fault]]
id = "typo-{number}"
hint = "Try an empty list."
when = [[[]]]
returns = {number}
"""


@dataclass
class Bench:
    binary: Path
    folder: Path

    def run(self, words: str) -> Cost:
        cost = Cost()
        try:
            cost.run(self.binary, *words.split(), cwd=self.folder, check=True)
        except subprocess.CalledProcessError as error:
            sys.exit(f"faultmark {words} failed:\n{(error.stdout + error.stderr).decode()}")
        return cost

    def time(self, name: str, words: str, repeats: int = 1) -> None:
        """Prints the median. Each repeat has its own number in place of `#`."""
        costs = [self.run(words.replace("#", str(number))) for number in range(repeats)]
        cost = sorted(costs, key=lambda each: each.cpu)[repeats // 2]
        print(f"{name:52} {cost.cpu:8.3f} s CPU {cost.wall:8.3f} s wall", flush=True)


def quick(bench: Bench) -> None:
    bench.time("--help", "--help", 9)
    for language in ("python", "rust"):
        option = f"--language {language}"
        bench.time(f"starter, {language}", f"starter hw5 {option} --out work-{language}-#", 9)
        bench.time(f"init, {language}", f"init course-{language}-# {option}", 9)
    bench.time("run, one hand", "run hw5 dieToKeep [3,6,4,3,4]", 9)
    bench.time("run, 20,000 dice", f"run hw5 dieToKeep [{'3,6,4,3,4,' * 4000}]", 3)
    bench.time("run, 100 rounds of craps", "run craps simulator 100 1", 9)
    bench.time("run, 10^9 rounds of craps", f"run craps simulator {10**9} 1")


def classes(bench: Bench) -> None:
    for size in (20, 1000):
        make_class(bench.folder / str(size), size)
        grade, book = f"grade hw5 {size}/class.zip", f"--gradebook {size}/book.csv"
        shards = [f"{size}/shard-{index}" for index in range(1, SHARDS + 1)]
        for index, shard in enumerate(shards, start=1):
            bench.run(f"{grade} --shard {index}/{SHARDS} --out {shard}")
        merge = f"merge {' '.join(shards)} {book} --out {size}/out-#"
        bench.time(f"merge, {size} students", merge, 3)
        bench.time(f"grade, {size} students, nothing changed", f"{grade} --out {size}/out-0", 3)
        bench.time(f"replay, one of {size} students", f"replay {size}/out-0 1001 isYahtzee", 3)
    shutil.copytree(FIXTURES / "hw5/class/exhaustive", bench.folder / "thorough/exhaustive")
    bench.run("grade hw5 thorough --out graded")
    bench.time("replay, every hand, --all", "replay graded exhaustive isYahtzee --all")


def prose(bench: Bench) -> None:
    bench.run("starter hw5 --out blank")
    blank = (bench.folder / "blank/hw5-answers.txt").read_text()
    answers = blank.replace("\n\n", "\n" + "Ma réponse est longue. " * 50 + "\n\n")
    for size in (20, 5000):
        rows = ["Student,ID,hw5 (1)" + "".join(f",Quiz {n} ({n})" for n in range(2, 100))]
        for number in range(1, size + 1):
            student = bench.folder / f"essays-{size}/{number}"
            student.mkdir(parents=True)
            (student / "hw5-answers.txt").write_text(answers)
            rows.append(f"Student {number},{number}," + ",10.00" * 98)
        (bench.folder / "book.csv").write_text("\n".join(rows) + "\n")
        grade = f"grade hw5 essays-{size} --gradebook book.csv --out out-{size}"
        bench.time(f"grade, {size} sets of written answers", grade)
        bench.time("  again, with nothing changed", grade)


def compiled(bench: Bench) -> None:
    samples = sorted((FIXTURES / "craps/class").iterdir())
    for size in (1, 16):
        for number, sample in zip(range(size), cycle(samples)):
            shutil.copytree(sample, bench.folder / f"craps-{size}/{number}")
        bench.time(f"grade craps, class of {size}", f"grade craps craps-{size} --out out-{size}")
    work = shutil.copytree(SUBMISSION, bench.folder / "rust")
    one_task = "check hw5 rust --task rollDie"
    # The first check builds the libraries.
    bench.run(one_task)
    bench.time("check Rust, one task", one_task, 3)
    helpers = (f"pub fn f{n}(x: u32) -> u32 {{ x % 7 + {n} }}\n" for n in range(5000))
    with (work / "src/solo.rs").open("a") as source:
        source.writelines(helpers)
    bench.time("check Rust, one task, 5,000 more functions", one_task, 3)


def authoring(bench: Bench) -> None:
    bench.run("init python --language python")
    bench.run("init rust --language rust")
    large = shutil.copytree(bench.folder / "python", bench.folder / "large")
    manifest = large / "graders/example.toml"
    start, first_task, rest = manifest.read_text().split("[[task]]", 2)
    first_task += "".join(FAULT.format(number=100 + n) for n in range(FURTHER_FAULTS))
    manifest.write_text("[[task]]".join([start, first_task, rest]))
    courses = {
        "new Python course": "python/graders/example.toml",
        f"the same with {FURTHER_FAULTS} more faults": "large/graders/example.toml",
        "new Rust course": "rust/graders/example.toml",
        "hw5": "hw5",
        "craps": "craps",
    }
    # This compiles the course, and the libraries.
    bench.run("verify rust/graders/example.toml")
    for number, (name, course) in enumerate(courses.items()):
        bench.time(f"verify, {name}", f"verify {course}")
        bench.time(f"regen, {name}", f"regen {course} --term next --out term-{number}")
        for audience in ("students", "gradescope"):
            pack = f"pack {course} --for {audience} --reveal-reference --out {audience}.zip"
            bench.time(f"pack for {audience}, {name}", pack, 3)


def main() -> None:
    parts = {part.__name__: part for part in (quick, classes, prose, compiled, authoring)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faultmark", type=Path)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    os.environ["FAULTMARK_PYTHON"] = sys.executable
    for name, part in parts.items():
        if args.only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                part(Bench(args.faultmark.resolve(), Path(folder)))


if __name__ == "__main__":
    main()
