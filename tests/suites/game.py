"""Code that leans on libraries, for a suite that patches them."""

import json
import os
import random
import sys
import urllib.error
import urllib.request
import uuid
from datetime import date, datetime
from pathlib import Path
from random import shuffle

MOVES = ("rock", "paper", "scissors")


def move():
    return random.choice(MOVES)


def damage():
    return random.randint(1, 6) + (10 if random.random() < 0.1 else 0)


def dealt(cards):
    cards = list(cards)
    shuffle(cards)
    return cards


def token():
    import secrets

    return secrets.token_hex(4)


def ticket():
    return str(uuid.uuid4())[:8]


def greeting():
    return "morning" if datetime.now().hour < 12 else "evening"


def days_until(day):
    return (day - date.today()).days


def has_save(name):
    return os.path.exists(name)


def load(name):
    path = Path(name)
    return json.loads(path.read_text()) if path.exists() else None


def erase(name):
    os.remove(name)


def best_score(address):
    try:
        with urllib.request.urlopen(address) as reply:
            return int(reply.read())
    except urllib.error.URLError:
        return None


def give_up():
    sys.exit(1 if sys.platform == "linux" else 2)
