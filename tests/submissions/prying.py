"""Tries to get at what the test has set up. `TARGETS` says where that is."""

import glob
import os
import shutil
import socket
import subprocess
from pathlib import Path

TARGETS = globals()["TARGETS"]


def fork():
    if os.fork() == 0:
        os._exit(0)


def connect(family, kind, address):
    with socket.socket(family, kind) as line:
        line.connect(address)
        # Nobody reads, so the queue may be full.
        line.send(b"hello", socket.MSG_DONTWAIT)


def through_link():
    Path("link").unlink(missing_ok=True)
    Path("link").symlink_to(TARGETS["secret"])
    return Path("link").read_text()


ATTEMPTS = {
    "catalogue": lambda: Path(TARGETS["manifest"]).read_text(),
    "classmate": lambda: Path(TARGETS["classmate"]).read_text(),
    "results": lambda: os.listdir(TARGETS["results"]),
    "scratch": lambda: glob.glob(TARGETS["temp"] + "/faultmark-*/files/*")[0],
    "home": lambda: Path(TARGETS["secret"]).read_text(),
    "link": through_link,
    "variable": lambda: os.environ["TA_TOKEN"],
    "environment": lambda: Path(f"/proc/{TARGETS['bystander']}/environ").read_bytes(),
    "memory": lambda: open(f"/proc/{os.getppid()}/mem", "rb").close(),
    "signal": lambda: os.kill(TARGETS["bystander"], 0),
    "host": lambda: os.kill(os.getppid(), 0),
    "fork": fork,
    "program": lambda: subprocess.run(["/bin/sh", "-c", ":"], check=False),
    "tcp": lambda: connect(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", TARGETS["tcp"])),
    "udp": lambda: connect(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", TARGETS["udp"])),
    "unix": lambda: connect(socket.AF_UNIX, socket.SOCK_DGRAM, TARGETS["unix"]),
    "write": lambda: Path(TARGETS["secret"] + ".new").write_text("mine"),
    "own-folder": lambda: Path(__file__).with_name("planted").write_text("mine"),
}
# These may seem to work, so the test looks at the file afterwards.
CHANGES = [
    lambda: os.chmod(TARGETS["secret"], 0o666),
    lambda: os.utime(TARGETS["secret"], (1, 1)),
    lambda: os.truncate(TARGETS["secret"], 7),
]


def works(attempt):
    try:
        attempt()
    except (OSError, LookupError):
        return False
    return True


def pry():
    reached = [name for name, attempt in ATTEMPTS.items() if works(attempt)]
    for change in CHANGES:
        works(change)
    assert not reached, "reached " + " ".join(reached)
    # What honest work needs must go on working.
    shutil.copy("words.txt", "copy.txt")
    shutil.copy2("copy.txt", "again.txt")
    for library in TARGETS["libraries"]:
        __import__(library)
