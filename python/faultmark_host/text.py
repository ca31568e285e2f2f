"""Reads a submitted file as text, and says what it is when it is not Python 3."""

from __future__ import annotations

import sys

LARGEST_FILE = 2 << 20
_PASTE = "Paste your code into a code editor, save it as a .py file and hand that in."
_WEB_PAGE = (
    "This is a saved web page, not Python. Hand in the .py file itself, not a page about it."
)
_TRANSCRIPT = f"This is a transcript of a Python shell, with its >>> prompts. {_PASTE}"
_NOTEBOOK = "This is a Jupyter notebook. Export it as a Python script and hand that in."
_PYTHON_2 = "This is Python 2, and the assignment needs Python 3."
_texts: dict[str, str] = {}


class Unreadable(Exception):
    """Nothing in the file can run."""

    def __init__(self, message: str, line: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.line, self.code = line, code


def read(path: str) -> str:
    """The file's text, with plain newlines."""
    if path not in _texts:
        try:
            with open(path, "rb") as file:
                data = file.read(LARGEST_FILE + 1)
        except OSError as error:
            raise Unreadable(f"The file cannot be read: {error.strerror}.") from None
        if len(data) > LARGEST_FILE:
            raise Unreadable("The file is larger than 2 MiB. Hand in only your code.")
        text = _decode(data).replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a")
        _refuse_other_formats(text)
        _texts[path] = text
    return _texts[path]


def line_of(path: str, number: int) -> str | None:
    try:
        return read(path).split("\n", number)[number - 1].strip()[:200]
    except (Unreadable, IndexError, ValueError):
        return None


def _decode(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace")
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _refuse_other_formats(text: str) -> None:
    start = text.lstrip()[:2000].lower()
    if start.startswith("{\\rtf"):
        raise Unreadable(f"This is a rich text (RTF) document, not Python. {_PASTE}")
    if start.startswith("%pdf") or "\0" in text:
        raise Unreadable(f"This is a binary file, such as a Word or PDF document. {_PASTE}")
    if start.startswith("{") and '"cells"' in text and '"nbformat"' in text:
        raise Unreadable(_NOTEBOOK)


def explain(error: SyntaxError, path: str) -> Unreadable:
    start = read(path).lstrip()[:2000].lower()
    code = line_of(path, error.lineno or 1) or ""
    if start.startswith("<") and ">" in start or "content-type: multipart/related" in start:
        return Unreadable(_WEB_PAGE)
    if code.startswith((">>>", "Python 3.", "Python 2.")) or "= RESTART" in code:
        return Unreadable(_TRANSCRIPT, error.lineno, code)
    advice = _python_2_advice(code, error.msg)
    version = f"Python {sys.version_info[0]}.{sys.version_info[1]}"
    message = f"{type(error).__name__} in {version}: {error.msg}. Fix it, and run the file again."
    return Unreadable(f"{_PYTHON_2} {advice}" if advice else message, error.lineno, code)


def _python_2_advice(code: str, complaint: str) -> str | None:
    # Python 3.9 recognises a print statement only in its simplest forms.
    printed = code.rpartition(": print ")[2] if ": print " in code else code.removeprefix("print ")
    if "call to 'print'" in complaint or (printed != code and printed.lstrip()[:1] not in "(="):
        return "Write print(...) with parentheses."
    if "(" not in code.partition(",")[0] and "," in code:
        if code.startswith("except "):
            return "Write `except Error as name`."
        if code.startswith("raise "):
            return "Write `raise Error(message)`."
    return "Write != for <>." if " <> " in code else None
