#!/usr/bin/env python3
"""grading_day.py FAULTMARK [SIZE]: grade made-up Canvas downloads of SIZE/10 and SIZE students.

The larger is graded twice: once whole, and once killed halfway and run again. Linux only.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

WORK = """
STUDENT = {number}

def isYahtzee(hand):
    return type(hand) is list and len(set(hand)) == 1

def testIsYahtzee():
    assert isYahtzee([{die}] * 5)
    assert not isYahtzee([1, 2, 3, 4, {die}])
"""


def make_class(folder: Path, size: int) -> None:
    folder.mkdir()
    rows = ["Student,ID,Section,Homework 5 (1)", "    Points Possible,,,100.00"]
    with zipfile.ZipFile(folder / "class.zip", "w") as download:
        for number in range(1001, 1001 + size):
            work = WORK.format(number=number, die=number % 6 + 1)
            download.writestr(f"student_{number}_5{number}_hw5-solo.py", work)
            rows.append(f"Student {number},{number},One,")
    (folder / "book.csv").write_text("\n".join(rows) + "\n")


def grade(binary: Path, folder: Path, out: str, kill_after: int | None = None) -> str:
    """Returns the time taken, with all children, and the peak memory of the grader alone."""
    command = [str(binary), "grade", "hw5", "class.zip", "--gradebook", "book.csv", "--out", out]
    students = folder / out / "students"
    before, peak = os.times(), 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as grader:
        while grader.poll() is None:
            status = Path(f"/proc/{grader.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            if kill_after and students.exists() and len(os.listdir(students)) >= kill_after:
                grader.kill()
            time.sleep(0.02)
        said = grader.communicate()[0].partition("\n")[0]
    if grader.returncode != (-9 if kill_after else 0):
        sys.exit(f"the grader exited with {grader.returncode}")
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    wall = after.elapsed - before.elapsed
    return f"{wall:.1f} s, {cpu:.1f} s of CPU, {peak / 1024:.0f} MiB. {said}"


def main() -> None:
    binary, size = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 500
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        make_class(small, size // 10)
        make_class(large, size)
        print(f"{size // 10} students:", grade(binary, small, "whole"))
        print(f"{size} students:", grade(binary, large, "whole"))
        print("killed halfway:", grade(binary, large, "resumed", kill_after=size // 2))
        print("run again:", grade(binary, large, "resumed"))
        print("nothing changed:", grade(binary, large, "resumed"))
        whole, resumed = (
            (large / out / "gradebook.csv").read_text() for out in ("whole", "resumed")
        )
        if whole != resumed or ",\n" in whole:
            sys.exit("the gradebooks differ, or are not filled in")
        print("Both gradebooks are full and equal.")


if __name__ == "__main__":
    main()
