"""One of everything that can cross."""

import abc
import collections
import copy
import dataclasses
import enum
import functools
import json
import logging
import os
import random
import sys
import warnings
from typing import NamedTuple

LIMIT = 3
COLOURS = ["red", "green"]


class ZooError(Exception):
    pass


class Full(ZooError, ValueError):
    def __init__(self, size, extra):
        super().__init__(size, extra)
        self.size = size

    def __str__(self):
        return f"full at {self.size}"


class Diet(enum.Enum):
    MEAT = 1
    PLANTS = 2

    def opposite(self):
        return Diet(3 - self.value)


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Tone(str, enum.Enum):
    SOFT = "soft"


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Point(NamedTuple):
    x: int
    y: int


@functools.total_ordering
@dataclasses.dataclass(frozen=True)
class Money:
    cents: int

    def __add__(self, other):
        return Money(self.cents + other.cents) if isinstance(other, Money) else NotImplemented

    def __rmul__(self, factor):
        return Money(self.cents * factor)

    def __lt__(self, other):
        return self.cents < other.cents

    def __format__(self, spec):
        return format(self.cents / 100, spec)


class Animal(abc.ABC):
    def __init__(self, name):
        self.name = name

    @abc.abstractmethod
    def sound(self): ...

    def greet(self):
        return f"{self.name} says {self.sound()}"


class Dog(Animal):
    def sound(self):
        return "woof"


class Pen:
    """Holds animals."""

    built = 0

    def __init__(self, animals=None):
        Pen.built += 1
        self.animals = [] if animals is None else animals
        self._size = LIMIT
        self.is_open = False

    @property
    def size(self):
        return self._size

    @size.setter
    def size(self, size):
        if size < 0:
            raise ValueError("negative", size)
        self._size = size

    @classmethod
    def of(cls, *animals):
        return cls(list(animals))

    @staticmethod
    def area(side):
        return side * side

    def add(self, animal):
        """Lets one in."""
        if len(self.animals) >= self._size:
            raise Full(self._size, animal)
        self.animals.append(animal)
        return self

    def __len__(self):
        return len(self.animals)

    def __iter__(self):
        return iter(self.animals)

    def __getitem__(self, index):
        return self.animals[index]

    def __enter__(self):
        self.is_open = True
        return self

    def __exit__(self, kind, error, traceback):
        self.is_open = False
        return kind is KeyError


class Stack(list):
    def top(self):
        return self[-1]


class Registry(collections.UserDict):
    pass


def echo(value):
    """Gives it back."""
    return value


def clone(value):
    return type(value)(value)


def twin(value):
    return copy.deepcopy(value)


def boxed(value):
    return [value]


def apply(function, *args, **kwargs):
    return function(*args, **kwargs)


def fill(target, *, into=None):
    target.append(1)
    if into is not None:
        into["seen"] = target


def count_up(stop):
    for number in range(stop):
        reply = yield number
        if reply:
            yield reply
    return "done"


def cycle_length(node):
    seen = set()
    while node not in seen:
        seen.add(node)
        node = node.next
    return len(seen)


def rename(thing, name):
    thing.name = name


def ouroboros():
    snake = [1]
    snake.append(snake)
    return snake


def counted(function):
    @functools.wraps(function)
    def wrapper(*args):
        wrapper.calls += 1
        return function(*args)

    wrapper.calls = 0
    return wrapper


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def tally(words):
    return collections.Counter(words)


def keys(mapping):
    return mapping.keys()


def parse(text):
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ZooError("unreadable") from error


def look_up(name):
    try:
        return {}[name]
    except KeyError:
        raise ValueError(name)  # noqa: B904


def read(path):
    with open(path) as file:
        return file.read()


def surroundings():
    return os.environ.get("KEEPER"), sys.argv[1:], os.getcwd()


def nest(levels):
    return levels and 1 + nest(levels - 1)


def shout(text):
    print(text.upper())
    print("done", file=sys.stderr)


def ask():
    print("Welcome")
    return input("Name? ").title()


def grumble():
    warnings.warn("old", DeprecationWarning, stacklevel=2)
    logging.getLogger("zoo").warning("fed %d", 2)


def roll():
    return random.randint(1, 10**9)


def leave():
    sys.exit(3)
