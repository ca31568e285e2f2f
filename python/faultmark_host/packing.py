"""Makes a course's code fit to give to students: no held-back fault, and no source of a check."""

from __future__ import annotations

import ast
import json
import marshal
import shutil
import subprocess
import sys
from importlib.util import MAGIC_NUMBER
from pathlib import Path

from . import text
from .course.catalogue import Task
from .suites import asserts, frameworks
from .suites.sources import Folder

MINOR_VERSIONS = range(9, 20)
COMPILE = (
    "import sys; sys.path.insert(0, sys.argv[1]); from faultmark_host import packing; "
    "packing.print_bytecode(sys.argv[2:])"
)
SEALED = '''"""Compiled checks."""
import importlib.util, marshal{imports}
_code = {codes!r}.get(importlib.util.MAGIC_NUMBER.hex())
if _code:
    exec(marshal.loads(bytes.fromhex(_code)))
else:
    from faultmark_host.bridge import CannotCross
    class _OtherPython(CannotCross):
        def __str__(self):
            return "This kit can check your code only with Python {versions}."
    for _name in {tests!r}:
        def _check():
            raise _OtherPython("these checks")
        globals()[_name] = _check
'''


def main() -> None:
    """Reads the course's folder, bindings and held-back ids as JSON, and prints the kit's files."""
    request = json.load(sys.stdin)
    root, held_back = Path(request["folder"]), set(request["held_back"])
    pending = ["graders/conftest.py"]
    for task in map(Task, request["bindings"]):
        pending += [f"{top}/{task.module_name}.py" for top in ("reference", "faulty")]
        pending.append(task.checks_file)
    # Only what these import goes in, as the folder may hold next week's solutions too.
    kit: dict[str, str] = {}
    while pending:
        name = pending.pop()
        if name in kit or not (root / name).is_file():
            continue
        kit[name] = text.read(str(root / name))
        tree = ast.parse(kit[name])
        if name.startswith("faulty/"):
            tree.body = _without(tree.body, held_back)
            kit[name] = ast.unparse(tree) + "\n"
        imported = _imported(tree, package=name.split("/")[1:-1])
        pending += [f"{top}/{path}" for path in imported for top in ("reference", "graders")]
    checks = [name for name in kit if name.startswith("graders/")]
    compiled = _compiled([str(root / name) for name in checks])
    for place, name in enumerate(checks):
        kit[name] = _sealed(root, root / name, [each[place] for each in compiled])
    json.dump(kit, sys.stdout)


def _imported(tree: ast.Module, package: list[str]) -> list[str]:
    """The files that may be loaded by the imports of a module in `package`."""
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            start += node.module.split(".") if node.module else []
            modules += [[*start, alias.name] for alias in node.names]
    stems = {"/".join(parts[: last + 1]) for parts in modules for last in range(len(parts))}
    return [stem + end for stem in stems for end in (".py", "/__init__.py")]


def _without(body: list[ast.stmt], held_back: set[str]) -> list[ast.stmt]:
    """Drops the docstring, the held-back faults and whatever only they used."""

    def names(nodes: list[ast.stmt], context: type[ast.expr_context]) -> set[str]:
        parts = [part for node in nodes for part in ast.walk(node)]
        return {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, context)}

    def is_wanted(node: ast.stmt) -> bool:
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            return node.name.replace("_", "-") not in held_back
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            return node.name in used
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and names([node], ast.Store):
            return bool(names([node], ast.Store) & used)
        return not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))

    while True:
        used = names(body, ast.Load)
        kept = list(filter(is_wanted, body))
        if len(kept) == len(body):
            return kept
        body = kept


def bytecode(path: str) -> list[str]:
    """This interpreter's version, its magic number and its code for the file."""
    tree = ast.parse(text.read(path))
    asserts.rewrite(tree)
    code = marshal.dumps(compile(tree, Path(path).name, "exec", dont_inherit=True))
    return [f"3.{sys.version_info.minor}", MAGIC_NUMBER.hex(), code.hex()]


def print_bytecode(paths: list[str]) -> None:
    """A line for each file, which is empty if the file is too new for this interpreter."""
    for path in paths:
        try:
            print(*bytecode(path))
        except SyntaxError:
            print()


def _compiled(paths: list[str]) -> list[list[list[str]]]:
    """Bytecode fits one version of Python, so every version on the PATH compiles the files."""
    compiled = [[bytecode(path) for path in paths]]
    for command in filter(None, (shutil.which(f"python3.{minor}") for minor in MINOR_VERSIONS)):
        arguments = [command, "-I", "-B", "-c", COMPILE, str(Path(__file__).parents[1]), *paths]
        answer = subprocess.run(arguments, capture_output=True, text=True, check=False)
        if answer.returncode == 0:
            compiled.append([line.split() for line in answer.stdout.splitlines()])
    return compiled


def _sealed(root: Path, path: Path, compiled: list[list[str]]) -> str:
    compiled = [each for each in compiled if each]
    nodes = ast.walk(ast.parse(text.read(str(path))))
    functions = (node.name for node in nodes if isinstance(node, ast.FunctionDef))
    return SEALED.format(
        imports=", pytest" if frameworks._needs_pytest(Folder(str(root)), str(path)) else "",
        codes={magic: code for _, magic, code in compiled},
        tests=[name for name in functions if name.startswith("test")],
        versions=" or ".join(dict.fromkeys(version for version, _, _ in compiled)),
    )
