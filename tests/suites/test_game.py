"""Patches library functions that the task does not list as helpers."""

import datetime
import os
import random
import urllib.error
import uuid
from pathlib import Path
from unittest import mock

import game
import pytest


@mock.patch("random.choice", return_value="lizard")
def test_a_function_of_a_library(choice):
    assert game.move() == "lizard"
    choice.assert_called_once_with(game.MOVES)


def test_a_patch_ends():
    with mock.patch("random.choice", return_value="lizard"):
        game.move()
    assert game.move() in game.MOVES


def test_by_assignment():
    usual, random.choice = random.choice, min
    try:
        assert game.move() == "paper"
    finally:
        random.choice = usual


def test_through_the_module(monkeypatch):
    monkeypatch.setattr("game.random.random", lambda: 0.0)
    with mock.patch("game.random.randint", side_effect=[2, 3]):
        assert [game.damage(), game.damage()] == [12, 13]
    monkeypatch.setattr(game.os.path, "exists", lambda name: name == "b")
    assert [game.has_save("a"), game.has_save("b")] == [False, True]


def test_a_whole_module():
    with mock.patch("game.random") as dice:
        dice.randint.return_value, dice.random.return_value = 4, 0.5
        assert game.damage() == 4
    assert game.random is random


def test_an_imported_function():
    with mock.patch("game.shuffle", side_effect=lambda cards: cards.reverse()):
        assert game.dealt(range(20)) == list(range(20))[::-1]


def test_an_import_inside_a_function():
    with mock.patch("secrets.token_hex", return_value="00"):
        assert game.token() == "00"


def test_a_spy():
    with mock.patch("uuid.uuid4", return_value=uuid.UUID(int=0)):
        assert game.ticket() == "00000000"
    with mock.patch("random.choice", wraps=random.choice) as spy:
        assert game.move() in game.MOVES
    assert spy.call_count == 1


@pytest.mark.parametrize(("hour", "word"), [(11, "morning"), (12, "evening")])
def test_a_class(hour, word):
    with mock.patch("game.datetime") as clock:
        clock.now.return_value = datetime.datetime(2020, 1, 1, hour)
        assert game.greeting() == word


def test_a_subclass(monkeypatch):
    class Today(datetime.date):
        @classmethod
        def today(cls):
            return cls(2020, 1, 1)

    monkeypatch.setattr(game, "date", Today)
    assert game.days_until(datetime.date(2020, 1, 31)) == 30


def test_a_value_whose_class_is_patched():
    day = datetime.date.today() + datetime.timedelta(days=400)
    with mock.patch("datetime.timedelta"), mock.patch("pathlib.PosixPath"):
        assert game.days_until(day) in (399, 400)


def test_methods_of_a_library(monkeypatch):
    monkeypatch.setattr(Path, "exists", lambda path: path.name == "a")
    with mock.patch("pathlib.Path.read_text", return_value="[1]"):
        assert [game.load("a"), game.load("b")] == [[1], None]


@mock.patch("game.urllib.request.urlopen")
def test_a_submodule(urlopen):
    urlopen.return_value.__enter__.return_value.read.return_value = b"7"
    assert game.best_score("nowhere") == 7
    urlopen.side_effect = urllib.error.URLError("down")
    assert game.best_score("nowhere") is None


def test_errors_and_constants(monkeypatch):
    with mock.patch.object(os, "remove", side_effect=PermissionError("no")):
        with pytest.raises(PermissionError):
            game.erase("a")
    monkeypatch.setattr("sys.platform", "win32")
    with mock.patch("sys.exit") as leave:
        game.give_up()
    leave.assert_called_once_with(2)
