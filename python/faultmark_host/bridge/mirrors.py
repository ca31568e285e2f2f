"""Stand-ins for the other side's classes, instances, functions, generators and modules."""

from __future__ import annotations

from collections.abc import Callable, Generator
from enum import Enum, EnumMeta
from typing import TYPE_CHECKING, Any

from . import library, signatures
from .members import COMPARISONS, OPERATORS, is_local, is_public, refusal

if TYPE_CHECKING:
    from .objects import Objects

Function = Callable[..., Any]
_local = object.__getattribute__


def _objects_of(mirror: Any) -> Objects:
    objects: Objects = mirror.__objects__
    return objects


class Mirror(type):
    """The class of a stand-in for a class. A subclass of one gets a real class over there too."""

    def __init__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> None:
        mirrored = [base for base in bases if isinstance(base, Mirror)]
        mixins = [base for base in cls.__mro__[1:] if not isinstance(base, Mirror)]
        members: dict[str, Any] = {}
        for source in reversed([cls, *filter(_is_written_here, mixins)]):
            members.update(vars(source))
        crossing = [key for key in members if not key.startswith("_") or key in OPERATORS]
        parts = tuple((key, *_taken_apart(members[key])) for key in crossing)
        objects = _objects_of(cls)
        objects.adopt(objects.ask("__subclass__", mirrored[0], name, (*mirrored[1:],), parts), cls)

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        return _objects_of(cls).ask("__call__", cls, *args, **kwargs)

    def __getattr__(cls, name: str) -> Any:
        if name == "__dataclass_fields__" and cls.__is_dataclass__:
            from dataclasses import make_dataclass

            names = _objects_of(cls).ask(name, cls)
            return vars(make_dataclass(cls.__name__, names))[name]
        if name == "__signature__":
            return signatures.fetch(lambda: _objects_of(cls).ask(name, cls))
        if not is_public(name):
            raise refusal(cls.__name__, name)
        return _objects_of(cls).ask("__getattr__", cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        if name.startswith("_") and name not in OPERATORS:
            type.__setattr__(cls, name, value)
            return
        is_original = value is vars(cls).get("__originals__", {}).get(name, cls)
        _objects_of(cls).ask(
            *(("__restore__", cls, name) if is_original else ("__setattr__", cls, name, value))
        )
        if is_original or name in vars(cls) or name in OPERATORS:
            type.__setattr__(cls, name, value)

    def __delattr__(cls, name: str) -> None:
        if not name.startswith("_"):
            _objects_of(cls).ask("__delattr__", cls, name)
        if name.startswith("_") or name in vars(cls):
            type.__delattr__(cls, name)


def _is_written_here(base: type) -> bool:
    return not library.is_installed(base)


def _taken_apart(member: Any) -> tuple[Any, ...]:
    if isinstance(member, property):
        return "property", member.fget, member.fset, member.fdel
    if isinstance(member, (classmethod, staticmethod)):
        return type(member).__name__, member.__func__
    return "value", member


def _on_class(name: str) -> Any:
    return lambda cls, *args: _objects_of(cls).ask(name, cls, *args)


class EnumMirror(Mirror, EnumMeta):
    __contains__ = _on_class("__contains__")
    __getitem__ = _on_class("__getitem__")
    __iter__ = _on_class("__iter__")
    __len__ = _on_class("__len__")
    __reversed__ = _on_class("__reversed__")
    __dir__: Any = type.__dir__

    @property
    def __members__(cls) -> Any:
        return _objects_of(cls).ask("__getattr__", cls, "__members__")


def _runs_here(instance: Any, name: str) -> bool:
    """Whether the name is a method or a property of the stand-in, and not data over there."""
    kind = type(instance)
    bases = (base for base in kind.__mro__ if isinstance(base, Mirror) or _is_written_here(base))
    return is_local(kind, name) or any(
        name in vars(base) and hasattr(type(vars(base)[name]), "__get__") for base in bases
    )


def _get_attribute(self: Any, name: str) -> Any:
    kind = type(self)
    if is_public(name) and not _runs_here(self, name):
        return _objects_of(kind).ask("__getattr__", self, name)
    if name == "__dict__" and not issubclass(kind, BaseException):
        return _objects_of(kind).ask(name, self)
    if name == "__dataclass_fields__":
        return getattr(kind, name)
    if name == "__signature__" and callable(self):
        return signatures.fetch(lambda: _objects_of(kind).ask(name, self))
    try:
        return _local(self, name)
    except AttributeError:
        if is_public(name):
            raise
        raise refusal(kind.__name__, name) from None


def _set_attribute(self: Any, name: str, value: Any) -> None:
    if is_public(name) and not is_local(type(self), name):
        _objects_of(type(self)).ask("__setattr__", self, name, value)
        if _runs_here(self, name):
            _local(self, "__dict__")[name] = value
    elif name.startswith("__") or name == "args" or "__originals__" not in vars(type(self)):
        (BaseException if isinstance(self, BaseException) else object).__setattr__(
            self, name, value
        )
    else:
        raise refusal(type(self).__name__, name)


def _delete_attribute(self: Any, name: str) -> None:
    if is_public(name):
        _objects_of(type(self)).ask("__delattr__", self, name)
    _local(self, "__dict__").pop(name, None)


def mirror_class(objects: Objects, description: list[Any]) -> type:
    _, name, qualname, module, doc, base_names, abstract, is_dataclass, members = description
    bases = tuple(_base(objects, base) for base in base_names)
    bases = _with_namesake(objects.peer.namesake(name), bases)
    body: dict[str, Any] = {}
    for key, sort, text in members:
        if key in OPERATORS or (is_public(key) and not key.startswith("__")):
            # The forwarders need the class, which does not exist yet.
            body[key] = _forwarder(objects, lambda: kind, key, sort, text or None)
    body.update(
        __originals__=dict(body),
        __objects__=objects,
        __is_dataclass__=bool(is_dataclass),
        __qualname__=qualname,
        __module__=module,
        __doc__=doc or None,
        __getattribute__=_get_attribute,
        __setattr__=_set_attribute,
        __delattr__=_delete_attribute,
        __dir__=lambda self: dir(type(self)),
        __copy__=lambda self: objects.ask("__copy__", self),
        __deepcopy__=lambda self, memo: objects.ask("__deepcopy__", self),
        __class_getitem__=classmethod(lambda cls, item: cls),
    )
    kind: type = type.__new__(EnumMirror if Enum in bases else Mirror, name, bases, body)
    for base in abstract:
        if base in library.ABSTRACT:
            library.class_named(base).register(kind)
    return kind


def _with_namesake(namesake: Any, bases: tuple[type, ...]) -> tuple[type, ...]:
    if type(namesake) is not type or not issubclass(namesake, Exception) or Exception not in bases:
        return bases
    try:
        type.__new__(Mirror, "", (namesake, *bases), {})
    except TypeError:
        return bases
    return namesake, *bases


def _base(objects: Objects, base: int | str) -> Any:
    kind = library.class_named(base) if isinstance(base, str) else objects.stand_ins[base]
    if not (isinstance(kind, Mirror) or can_be_base(kind)):
        raise TypeError(f"{base} cannot be the base of a stand-in")
    return kind


def can_be_base(kind: type) -> bool:
    """Whether a stand-in can inherit from this class of the library."""
    return kind is Enum or kind in library.PLAIN or issubclass(kind, BaseException)


def _forwarder(
    objects: Objects, owner: Callable[[], type], name: str, sort: str, doc: str | None
) -> Any:
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self is owner() or type(self) is owner():
            return objects.ask(name, self, *args, **kwargs)
        return objects.ask("__inherited__", self, owner(), name, *args, **kwargs)

    def read(self: Any) -> Any:
        if type(self) is owner():
            return objects.ask("__getattr__", self, name)
        return objects.ask("__inherited__", self, owner(), name)

    def compare(self: Any, other: Any) -> Any:
        return objects.compare(name, self, other, method)

    if sort == "absent":
        return None
    if sort == "property":
        return property(
            read,
            lambda self, value: objects.ask("__setattr__", self, name, value),
            doc=doc,
        )
    forwarder: Function = compare if name in COMPARISONS else method
    forwarder.__name__, forwarder.__qualname__, forwarder.__doc__ = name, name, doc
    signatures.attach(forwarder, lambda: objects.ask("__signature__", owner(), name))
    return classmethod(forwarder) if sort == "classmethod" else forwarder


def mirror_instance(kind: Any, plain: Any) -> Any:
    if not isinstance(kind, Mirror):
        raise TypeError("an instance needs a class of the other side")
    if issubclass(kind, BaseException):
        return next(filter(library.is_installed, kind.__mro__)).__new__(kind)  # type: ignore
    base: Any = library.plain_base(kind)
    if base is None:
        return object.__new__(kind)
    return base.__new__(kind, plain)


def mirror_function(objects: Objects, name: str, qualname: str, module: Any, doc: str) -> Function:
    def function(*args: Any, **kwargs: Any) -> Any:
        return objects.ask("__call__", function, *args, **kwargs)

    function.__name__, function.__qualname__ = name, qualname
    function.__module__, function.__doc__ = str(module), doc or None
    signatures.attach(function, lambda: objects.ask("__signature__", function))
    return function


def mirror_generator(objects: Objects) -> Generator[Any, Any, Any]:
    def relay() -> Generator[Any, Any, Any]:
        step: tuple[Any, ...] = ("__next__", generator)
        while True:
            try:
                item = objects.ask(*step)
            except StopIteration as stop:
                return stop.value
            try:
                sent = yield item
                step = ("__next__", generator) if sent is None else ("send", generator, sent)
            except BaseException as error:
                step = ("throw", generator, error)

    generator = relay()
    return generator
