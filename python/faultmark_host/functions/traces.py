"""Proves from its syntax that code leaves no trace in its process, which can then do the next run.

Such code sets no attribute, uses no class or generator function of its own, and never holds a
module, a frame or a library's class. So all that it can change is what it made itself. Whatever
the lists here do not name gets a fresh process for each run, and the same verdict.
"""

from __future__ import annotations

import _ast
import builtins
import sys

from .usage import parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable
    from typing import Any

    from .source import File

_SYNTAX = set(
    """AnnAssign Assert Assign AugAssign BinOp BoolOp Break Continue Delete Dict DictComp
    ExceptHandler Expr For FunctionDef GeneratorExp Global If IfExp JoinedStr Lambda List ListComp
    NamedExpr Nonlocal Pass Raise Return Set SetComp Slice Starred Try Tuple UnaryOp While With arg
    arguments comprehension keyword withitem""".split()
)
_BUILTINS = set(
    """__file__ __name__ abs all any bin bool bytes callable chr complex dict dir divmod enumerate
    exit filter float format frozenset hasattr hex input int isinstance iter len list map max min
    next object ord pow print quit range repr reversed round set slice sorted str sum tuple
    zip""".split()
)
_RANDOM = "choice choices getrandbits randint random randrange sample seed shuffle uniform"
_MEMBERS = {
    name for kind in (dict, float, int, list, set, str) for name in dir(kind) if name[0] != "_"
}
# A format string can name any member.
_MEMBERS -= {"format", "format_map"}
_MEMBERS.update(
    _RANDOM.split(),
    "args close elements flush most_common read readline readlines seek write writelines".split(),
)
# What may be called, and not held. Only `open` leads further, and `guard_open` sees to that.
_CALLABLE = {"open"} | {
    f"{module}.{name}"
    for module, names in {
        "collections": "Counter defaultdict",
        "copy": "copy deepcopy",
        "itertools": "chain combinations combinations_with_replacement permutations product repeat",
        "math": "ceil comb cos exp fabs factorial floor gcd hypot isclose isfinite isinf isnan "
        "isqrt log log10 log2 pow prod sin sqrt tan trunc",
        "os": "getcwd getenv listdir makedirs mkdir remove rename unlink",
        "os.environ": "get",
        "os.path": "abspath basename dirname exists expanduser getsize isdir isfile join "
        "normpath split splitext",
        "random": f"Random {_RANDOM}",
        "sys": "exit",
        "sys.stdout": "flush write",
    }.items()
    for name in names.split()
}
_CONSTANTS = set(
    """math.e math.inf math.nan math.pi os.linesep os.name os.path.sep os.sep string.ascii_letters
    string.ascii_lowercase string.ascii_uppercase string.digits sys.platform""".split()
)


class _Piece:
    """Code that runs or does not as one, with the names that it mentions."""

    def __init__(self, nodes: list[Any], imported: dict[str, set[str]]) -> None:
        self.names: set[str] = set()
        self._imported = imported
        try:
            self.is_harmless = self._allows(nodes)
        except RecursionError:
            self.is_harmless = False

    def _allows(self, node: Any) -> bool:
        kind = type(node)
        if kind is list:
            return all(map(self._allows, node))
        if kind is _ast.Constant or not issubclass(kind, _ast.AST):
            return True
        if self._means_one_of(node, _CONSTANTS):
            return True
        if kind is _ast.Name:
            self.names.add(node.id)
            return node.id not in self._imported and _is_plain_name(node.id)
        if kind is _ast.Attribute:
            return type(node.ctx) is _ast.Load and self._allows_member(node.value, node.attr)
        if kind is _ast.Call:
            is_known = self._means_one_of(node.func, _CALLABLE) or self._allows(node.func)
            return is_known and self._allows([node.args, node.keywords])
        if kind is _ast.Compare:
            return all(map(self._allows_look, (node.left, *node.comparators)))
        if kind is _ast.FormattedValue:
            return self._allows_look(node.value) and self._allows(node.format_spec)
        if kind is _ast.Subscript:
            is_read = type(node.ctx) is _ast.Load and self._is_environment(node.value)
            return (is_read or self._allows(node.value)) and self._allows(node.slice)
        if kind is _ast.Import or kind is _ast.ImportFrom:
            return _runs_nothing(node)
        return kind.__name__ in _SYNTAX and self._allows(parts(node))

    def _allows_member(self, owner: Any, name: str) -> bool:
        if name == "format" and type(owner) is _ast.Constant and type(owner.value) is str:
            fields = (rest.partition("}")[0] for rest in owner.value.split("{")[1:])
            return not any("." in field.partition(":")[0] or "[" in field for field in fields)
        if name == "__name__":
            return self._allows_look(owner)
        return name in _MEMBERS and self._allows(owner)

    def _allows_look(self, node: Any) -> bool:
        """For a value that is compared or shown, and so never held."""
        if type(node) is _ast.Call and getattr(node.func, "id", "") == "type":
            self.names.add("type")
            is_single = len(node.args) == 1 and type(node.args[0]) is not _ast.Starred
            is_builtin = "type" not in self._imported
            return is_builtin and is_single and self._allows([node.args, node.keywords])
        return self._is_environment(node) or self._allows(node)

    def _is_environment(self, node: Any) -> bool:
        return self._means_one_of(node, ("os.environ",))

    def _means_one_of(self, node: Any, known: Container[str]) -> bool:
        """Whether it reads a dotted name that is known, whichever import has bound its start."""
        members = ""
        while type(node) is _ast.Attribute and type(node.ctx) is _ast.Load:
            node, members = node.value, f".{node.attr}{members}"
        if type(node) is not _ast.Name or type(node.ctx) is not _ast.Load:
            return False
        self.names.add(node.id)
        if node.id not in self._imported:
            return not members and node.id in known
        starts = self._imported[node.id]
        return _is_plain_name(node.id) and all(start + members in known for start in starts)


def _is_plain_name(name: str) -> bool:
    """Whether it is the student's own, or else a harmless built-in."""
    if name in _BUILTINS or not (name in vars(builtins) or name.startswith("__")):
        return True
    value = vars(builtins).get(name)
    return isinstance(value, type) and issubclass(value, BaseException) and name[0] != "_"


def _runs_nothing(node: Any) -> bool:
    """Whether an import only binds what the host has loaded."""
    if type(node) is _ast.Import:
        return all(_loaded(alias.name) for alias in node.names)
    members = {} if node.level else _loaded(node.module)
    if node.names[0].name == "*":
        return node.module in ("math", "random") and bool(members)
    return all(alias.name in members for alias in node.names)


def _loaded(module: str) -> dict[str, Any]:
    return vars(sys.modules[module]) if module in sys.modules and module != "__main__" else {}


def _imported(file: File) -> dict[str, set[str]]:
    """What each name may stand for, by any import in the file."""
    imported: dict[str, set[str]] = {}
    for node in (node for each in file.statements for node in each.usage.imports):
        for alias in node.names:
            if type(node) is _ast.Import:
                top = alias.name.partition(".")[0]
                bound = {alias.asname: alias.name} if alias.asname else {top: top}
            elif alias.name == "*":
                bound = {name: f"{node.module}.{name}" for name in _loaded(node.module)}
            else:
                bound = {alias.asname or alias.name: f"{node.module}.{alias.name}"}
            for name, meaning in bound.items():
                if alias.name != "*" or name[0] != "_":
                    imported.setdefault(name, set()).add(meaning)
    return imported


def _evaluated(node: Any) -> list[Any] | None:
    """For a definition, the part that matters even if nothing uses it. Else None."""
    kind = type(node)
    if getattr(node, "decorator_list", None):
        return None
    if kind is _ast.FunctionDef:
        return [node.args, node.returns]
    if kind is _ast.ClassDef and not node.keywords:
        # Other code in the body could call a method.
        members = [
            _evaluated(each) if type(each) is _ast.FunctionDef else None
            for each in node.body
            if type(each) is not _ast.Pass and not _is_docstring(each)
        ]
        return None if None in members else [node.bases, members]
    if kind is _ast.Assign and all(type(target) is _ast.Name for target in node.targets):
        source = node.value
        while type(source) is _ast.Attribute:
            source = source.value
        return [] if type(source) is _ast.Name else None
    return None


def _is_docstring(node: Any) -> bool:
    return type(node) is _ast.Expr and type(node.value) is _ast.Constant


class Traces:
    """What the runs of one file can reach."""

    def __init__(self, file: File, skip: Container[str]) -> None:
        imported = _imported(file)
        bound = set(imported).union(*(each.usage.binds for each in file.statements))
        # Python itself uses such names. `__builtins__` decides what every other one means.
        self._binds_special_name = any(name.startswith("__") for name in bound)
        self._top_level: list[_Piece] = []
        self._definitions: dict[str, list[_Piece]] = {}
        for statement in file.statements:
            node = statement.node
            evaluated, whole = _evaluated(node), _Piece([node], imported)
            if evaluated is not None:
                self._top_level.append(_Piece(evaluated, imported))
                for name in statement.usage.binds | statement.methods:
                    self._definitions.setdefault(name, []).append(whole)
            elif statement.id not in skip:
                self._top_level.append(whole)

    def are_none(self, called: Iterable[str], supplied: Container[str] = ()) -> bool:
        """For a run that loads the file and calls these functions, with the `supplied` replaced."""
        pieces, seen, names = list(self._top_level), set(), set(called)
        while pieces or names:
            if names:
                name = names.pop()
                seen.add(name)
                pieces += () if name in supplied else self._definitions.get(name, ())
                continue
            piece = pieces.pop()
            if not piece.is_harmless:
                return False
            names = piece.names - seen
        return not self._binds_special_name


def guard_open(on_trace: Callable[[], None]) -> None:
    """Reports, before it happens, any `open` of a descriptor, which outlasts a run."""
    usual = open

    def guarded(file: Any, *args: Any, **kwargs: Any) -> Any:
        if type(file) is not str or len(args) > 5 or "opener" in kwargs:
            on_trace()
        return usual(file, *args, **kwargs)

    vars(builtins)["open"] = guarded
