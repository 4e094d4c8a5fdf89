from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Union

from . import _compiler
from ._code import Code, Instance
from ._errors import CompileWarning
from ._kernel import Kernel, python_name, split_template
from ._native import text as decoded

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Defines = Union[Mapping[str, object], Iterable[str]]


class Module:
    """The kernels of a source and the dtypes of their structs, as attributes.

    A namespace is a module within it. `module["name"]` also takes names that Python does not.
    """

    # Nothing of its own lies in __dict__, so any name is free for a kernel.
    __slots__ = ("__code", "__space", "__dict__", "__weakref__")

    def __init__(self, code: Code) -> None:
        self.__code, self.__space = code, ""
        overloads: dict[str, list[Instance]] = {}
        for instance in code.instances():
            overloads.setdefault(split_template(instance.name)[0], []).append(instance)
        members: dict[str, Any] = {name: each.dtype for name, each in code.structs.items()}
        members.update((name, Kernel(name, instances)) for name, instances in overloads.items())
        # A struct comes before those inside it, so that it is not taken for a namespace.
        for name in sorted(members, key=lambda each: each.count("::")):
            self.__add(name, members[name])

    def __add(self, name: str, member: Any) -> None:
        outer, inside, rest = name.partition("::")
        if not inside or "<" in outer:
            vars(self)[name] = member
            vars(self).setdefault(python_name(name), member)
            return
        if outer not in vars(self):
            inner = vars(self)[outer] = object.__new__(Module)
            inner.__code, inner.__space = self.__code, f"{self.__space}{outer}::"
        if isinstance(vars(self)[outer], Module):
            vars(self)[outer].__add(rest, member)
        else:
            vars(self)[name] = member

    def __absence(self, name: str) -> str:
        return (
            f"{self.__code.source} has no '{self.__space}{name}'. It has "
            f"{', '.join(vars(self)) or 'nothing'}: the kernels that can be launched, and the "
            "structs of their parameters"
        )

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name if name.startswith("_Module__") else self.__absence(name))

    def __getitem__(self, name: str) -> Any:
        members = vars(self)
        if name in members:
            return members[name]
        outer, inside, rest = name.partition("::")
        if inside and isinstance(members.get(outer), Module):
            return members[outer][rest]
        base, arguments = split_template(name)
        if arguments and isinstance(members.get(base), Kernel):
            return members[base][arguments]
        raise KeyError(self.__absence(name))

    __iter__ = None

    def __dir__(self) -> list[str]:
        return list(vars(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.__code, self.__space)

    def __repr__(self) -> str:
        return f"<brook.Module {self.__code.source}: {', '.join(vars(self))}>"


def _restore(code: Code, space: str) -> Any:
    return Module(code)[space.rstrip(":")] if space else Module(code)


def _macro(name: str, value: object) -> str:
    return name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"


def _options(
    defines: Defines | None, include_dirs: Iterable[Path] | Path | None, options: Iterable[str]
) -> list[str]:
    if isinstance(defines, Mapping):
        defines = [_macro(name, value) for name, value in defines.items()]
    if isinstance(include_dirs, (str, bytes, os.PathLike)):
        include_dirs = [include_dirs]
    words = [options] if isinstance(options, str) else list(options)
    for macro in [defines] if isinstance(defines, str) else defines or ():
        words += ["-D", macro]
    for folder in include_dirs or ():
        words += ["-I", os.fsdecode(folder)]
    return words


def _build(path: str, options: list[str], source: bytes | None) -> Module:
    entry = _compiler.translate(path, options, source)
    if entry.warnings:
        warnings.warn(decoded(entry.warnings).rstrip(), CompileWarning, stacklevel=3)
    return Module(Code(entry.module))


def load(
    path: Path,
    *,
    defines: Defines | None = None,
    include_dirs: Iterable[Path] | Path | None = None,
    options: Iterable[str] = (),
) -> Module:
    """Compiles the kernels of a .br file, or finds them in the cache.

    `defines` maps macros to their values. `options` are brcc's, such as "-ffast-math".
    """
    return _build(os.fsdecode(path), _options(defines, include_dirs, options), None)


def compile(
    text: str | bytes,
    *,
    defines: Defines | None = None,
    include_dirs: Iterable[Path] | Path | None = None,
    options: Iterable[str] = (),
    name: str = "<string>",
) -> Module:
    """Like `load`, for a text. Messages call it `name`."""
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"compile() takes a text, not {type(text).__name__}; load() takes a path")
    source = text.encode(errors="surrogateescape") if isinstance(text, str) else text
    return _build(name, _options(defines, include_dirs, options), source)
