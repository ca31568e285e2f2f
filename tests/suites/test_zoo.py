"""Passes in one process, and so must pass in two."""

import collections
import collections.abc
import copy
import dataclasses
import datetime
import enum
import inspect
import io
import json
import random
import sys
import threading
import unittest
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from unittest import mock

import pytest
import zoo
from zoo import Animal, Diet, Dog, Full, Money, Pen, Point, ZooError

VALUES = [
    2**80,
    -0.0,
    b"\xff",
    "\ud800",
    1 + 2j,
    range(1, 9, 2),
    frozenset({1, (2, 3)}),
    {(1, 2): {3}},
    bytearray(b"ab"),
    Decimal("1.10"),
    Fraction(1, 3),
    Path("a/b"),
    datetime.date(2020, 2, 29),
    datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.timezone.utc, fold=1),
    datetime.timedelta(days=-1, seconds=5),
    collections.deque([1, 2], maxlen=2),
    collections.OrderedDict(b=1, a=2),
    collections.defaultdict(list, a=[1]),
    int,
    ...,
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_values_keep_their_kind(value):
    (back,) = zoo.boxed(value)
    assert type(back) is type(value)
    assert repr(back) == repr(value) or back == value
    assert zoo.echo(value) is value


def made_up(rng, depth, containers):
    """A value whose containers may recur."""
    if depth == 0:
        return rng.choice(
            [*VALUES[:14], *containers, rng.random(), rng.getrandbits(70), None, True]
        )
    items = [made_up(rng, rng.randrange(depth), containers) for _ in range(rng.randrange(4))]
    containers.append(rng.choice([items, dict(enumerate(items)), collections.deque(items)]))
    return rng.choice([containers[-1], tuple(items)])


def test_made_up_values_come_back_equal():
    rng = random.Random(7)
    for _ in range(30):
        value = made_up(rng, 5, [])
        assert zoo.twin(value) == value


def test_containers_keep_their_identity():
    items, found = [], {}
    zoo.fill(items, into=found)
    assert items == [1]
    assert found["seen"] is items
    assert zoo.clone(items) is not items
    snake = zoo.ouroboros()
    assert snake[1] is snake


def test_deep_values():
    chain = None
    for number in range(500):
        chain = (number, [chain])
    assert zoo.boxed(chain)[0][1][0][0] == 498


def test_an_object_shares_its_lists():
    animals = []
    pen = Pen(animals)
    pen.add("cat")
    assert animals == ["cat"]
    pen.animals.append("owl")
    assert len(pen) == 2
    other = Pen()
    other.animals.append("emu")
    assert list(other) == ["emu"]


def test_classes(pen):
    assert isinstance(pen, Pen)
    assert type(pen) is Pen
    assert pen.add(1) is pen
    assert (pen[0], pen[:1], 1 in pen, bool(Pen())) == (1, [1], True, False)
    assert isinstance(Pen.of(1), Pen)
    assert Pen.area(3) == pen.area(3) == 9
    assert not hasattr(pen, "missing")
    assert isinstance(Dog("Rex"), Animal)
    with pytest.raises(TypeError, match="abstract"):
        Animal("x")


def test_attributes(pen):
    pen.size, pen.label = 5, "north"
    assert (pen.size, pen.label) == (5, "north")
    assert isinstance(Pen.size, property)
    del pen.label
    assert not hasattr(pen, "label")
    Pen.built = 10
    assert Pen().built == 11
    assert vars(Dog("Rex")) == {"name": "Rex"}
    with pytest.raises(ValueError) as caught:
        pen.size = -1
    assert caught.value.args == ("negative", -1)


def test_names_and_docstrings():
    assert (zoo.__name__, zoo.__doc__) == ("zoo", "One of everything that can cross.")
    assert (zoo.echo.__name__, zoo.echo.__doc__) == ("echo", "Gives it back.")
    assert (Pen.__name__, Pen.__doc__, Pen.add.__doc__) == ("Pen", "Holds animals.", "Lets one in.")
    assert (zoo.LIMIT, zoo.COLOURS) == (3, ["red", "green"])


def test_signatures(pen):
    assert str(inspect.signature(zoo.fill)) == "(target, *, into=None)"
    assert str(inspect.signature(Pen)) == "(animals=None)"
    assert inspect.getfullargspec(Pen.add).args == ["self", "animal"]
    callables = (pen.add, Pen.of, Pen.area, pen.area, zoo.fibonacci)
    names = [list(inspect.signature(each).parameters) for each in callables]
    assert names == [["animal"], ["animals"], ["side"], ["side"], ["n"]]
    assert inspect.signature(Money).parameters["cents"].annotation is int
    with pytest.raises(TypeError):
        mock.create_autospec(Pen, instance=True).add()


def test_the_namespace_of_the_module():
    assert vars(zoo)["echo"] is zoo.echo and "missing" not in zoo.__dict__
    assert ("LIMIT", 3) in list(vars(zoo).items())
    with mock.patch.dict(vars(zoo), LIMIT=1):
        assert Pen().size == 1
    assert Pen().size == 3


def test_operators():
    assert Money(1) + Money(2) == 3 * Money(1) != Money(4)
    assert Money(1) != 1
    assert Money(1) == mock.ANY
    assert sorted({Money(2), Money(1), Money(2)}) == [Money(1), Money(2)]
    assert zoo.clone({Money(1): [2], Money(2): [3]}) == {Money(1): [2], Money(2): [3]}
    assert (repr(Money(5)), f"{Money(5):.2f}") == ("Money(cents=5)", "0.05")
    with pytest.raises(TypeError):
        Money(1) + 1


def test_dataclasses_and_copies(pen):
    assert dataclasses.asdict(Money(5)) == {"cents": 5}
    with pytest.raises(dataclasses.FrozenInstanceError):
        Money(5).cents = 6
    twin = copy.deepcopy(pen.add(1))
    twin.add(2)
    assert (len(pen), len(twin)) == (1, 2)


def test_exceptions():
    with pytest.raises(Full, match="full at 3") as caught:
        Pen.of(1, 2, 3).add(4)
    assert caught.type is Full
    assert (caught.value.args, caught.value.size) == ((3, 4), 3)
    assert issubclass(Full, ZooError) and issubclass(Full, ValueError)
    with pytest.raises(ZooError) as caught:
        zoo.parse("{")
    assert isinstance(caught.value.__cause__, json.JSONDecodeError)
    with pytest.raises(FileNotFoundError) as caught:
        zoo.read("absent.txt")
    assert caught.value.filename == "absent.txt"
    with pytest.raises(SystemExit) as caught:
        zoo.leave()
    assert caught.value.code == 3


def test_chained_exceptions():
    with pytest.raises(ValueError) as caught:
        zoo.look_up("owl")
    assert caught.value.__context__.args == ("owl",)
    assert (caught.value.__cause__, caught.value.__suppress_context__) == (None, False)
    with pytest.raises(ZooError) as caught:
        zoo.parse("{")
    assert caught.value.__context__ is caught.value.__cause__


def test_own_exceptions_come_back():
    class Mine(Exception):
        pass

    def fail(error):
        raise error

    for error in (Mine(), ZooError("made here")):
        with pytest.raises(type(error)) as caught:
            zoo.apply(fail, error)
        assert caught.value is error


def test_enums():
    assert Diet.MEAT.opposite() is Diet.PLANTS is Diet(2) is Diet["PLANTS"]
    assert [(diet.name, diet.value) for diet in Diet] == [("MEAT", 1), ("PLANTS", 2)]
    assert issubclass(Diet, enum.Enum) and len(Diet) == 2 and Diet.MEAT in Diet
    assert list(Diet.__members__) == ["MEAT", "PLANTS"]
    assert zoo.Level.HIGH > zoo.Level.LOW == 1
    assert zoo.Tone.SOFT == "soft"
    assert zoo.Access.READ in zoo.Access.READ | zoo.Access.WRITE


def test_subclasses_of_built_in_types():
    x, y = point = Point(1, y=2)
    assert (x, y) == point == (point.x, 2)
    assert point._replace(x=3)._asdict() == {"x": 3, "y": 2}
    stack = zoo.Stack([1])
    stack.append(2)
    assert isinstance(stack, list) and [1, 2] == stack and stack.top() == 2
    assert isinstance(zoo.Registry(a=1), collections.abc.Mapping)
    assert zoo.tally("aab").most_common(1) == [("a", 2)]
    assert zoo.keys({1: 2}) == {1}


def test_generators():
    numbers = zoo.count_up(2)
    assert inspect.isgenerator(numbers)
    assert (next(numbers), numbers.send("hi"), list(numbers)) == (0, "hi", [1])
    assert zoo.apply(sum, (n for n in range(4))) == 6


def test_functions():
    assert zoo.apply(lambda a, b: zoo.echo(a) + b, 1, b=2) == 3
    assert zoo.fibonacci(30) == 832040

    @zoo.counted
    def double(n):
        return 2 * n

    assert (double(2), double.calls, double.__name__) == (4, 1, "double")
    spy = mock.Mock(return_value=5)
    assert zoo.apply(spy, 1) == 5
    spy.assert_called_once_with(1)


def test_objects_built_by_the_test():
    class Node:
        pass

    first, second = Node(), Node()
    first.next, second.next = second, first
    assert zoo.cycle_length(first) == 2
    zoo.rename(first, "head")
    assert first.name == "head"
    assert zoo.echo(first) is first


def test_subclassing():
    class Cat(Animal):
        lives = 9

        def __init__(self):
            super().__init__("Tom")
            self._purr = "purr"

        def sound(self):
            self.lives -= 1
            return self._purr

        def greet(self):
            return super().greet() + "!"

    cat = Cat()
    assert (cat.greet(), cat.lives) == ("Tom says purr!", 8)
    assert isinstance(cat, Animal) and zoo.apply(isinstance, cat, Animal)


def test_context_managers(pen):
    with pen as entered:
        assert entered.is_open
        raise KeyError
    assert not pen.is_open


def test_patching(monkeypatch):
    with mock.patch.object(Dog, "sound", return_value="miaow"):
        assert Dog("Rex").greet() == "Rex says miaow"
    dog = Dog("Rex")
    with mock.patch.object(dog, "sound", return_value="moo") as sound:
        assert dog.greet() == "Rex says moo"
        assert dog.sound is sound
    assert dog.greet() == "Rex says woof"
    with mock.patch("zoo.LIMIT", 1):
        assert Pen().size == 1
    assert Pen().size == 3
    monkeypatch.setattr("zoo.random.randint", lambda low, high: 4)
    assert zoo.roll() == 4


def test_spies_call_what_they_replace():
    dog = Dog("Rex")
    with mock.patch.object(dog, "sound", wraps=dog.sound) as spy:
        assert dog.greet() == "Rex says woof"
    spy.assert_called_once_with()
    with mock.patch.object(Dog, "sound", autospec=True, side_effect=Dog.sound) as spy:
        assert dog.greet() == "Rex says woof"
    spy.assert_called_once_with(dog)


def test_files(tmp_path):
    (tmp_path / "empty.txt").touch()
    assert zoo.read(tmp_path / "empty.txt") == ""
    (tmp_path / "a.txt").write_text("hello")
    assert zoo.read(tmp_path / "a.txt") == "hello"
    with mock.patch("builtins.open", mock.mock_open(read_data="fake")):
        assert zoo.read("absent.txt") == "fake"
    with mock.patch("zoo.open", create=True, side_effect=io.StringIO):
        assert zoo.read("its own name") == "its own name"


def test_settings_of_the_process(monkeypatch, tmp_path):
    before = zoo.surroundings()
    with monkeypatch.context() as patch:
        patch.setenv("KEEPER", "Ada")
        patch.setattr("sys.argv", ["zoo", "--open"])
        patch.chdir(tmp_path)
        assert zoo.surroundings() == ("Ada", ["--open"], str(tmp_path))
    assert zoo.surroundings() == before


def test_recursion_limit():
    limit = sys.getrecursionlimit()
    assert zoo.nest(limit - 100) == limit - 100
    with pytest.raises(RecursionError):
        zoo.nest(limit + 10)
    sys.setrecursionlimit(2 * limit)
    assert zoo.nest(limit + 10) == limit + 10
    sys.setrecursionlimit(limit)


def test_autospec():
    with mock.patch("zoo.echo", autospec=True, return_value=7) as echo:
        assert zoo.echo(1) == 7
    echo.assert_called_once_with(1)


def test_output_and_input(capsys, monkeypatch):
    zoo.shout("hi")
    assert tuple(capsys.readouterr()) == ("HI\n", "done\n")
    monkeypatch.setattr("sys.stdin", io.StringIO("ada\n"))
    assert zoo.ask() == "Ada"
    assert capsys.readouterr().out == "Welcome\nName? "
    with mock.patch("builtins.input", return_value="bo"), mock.patch("builtins.print") as printed:
        assert zoo.ask() == "Bo"
    printed.assert_called_once_with("Welcome")


def test_warnings_and_logs(caplog):
    with pytest.warns(DeprecationWarning, match="old"):
        zoo.grumble()
    assert caplog.record_tuples == [("zoo", 30, "fed 2")]


def test_seeding():
    random.seed(1)
    first = [zoo.roll(), zoo.roll()]
    random.seed(1)
    assert [zoo.roll(), zoo.roll()] == first
    assert first[0] != first[1]


def test_threads(pen):
    pen.size = 300
    threads = [threading.Thread(target=pen.add, args=(n,)) for n in range(300)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(pen) == list(range(300))


def test_approx():
    assert zoo.echo(0.1 + 0.2) == pytest.approx(0.3)


class TestWithUnittest(unittest.TestCase):
    def setUp(self):
        self.pen = Pen()

    def test_sub_tests(self):
        for side in (1, 2):
            with self.subTest(side=side):
                self.assertEqual(self.pen.area(side), side**2)

    def test_raises(self):
        with self.assertRaisesRegex(Full, "full"):
            Pen.of(1, 2, 3).add(4)
