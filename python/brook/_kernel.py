from __future__ import annotations

import collections
import functools
import inspect
import keyword
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arguments import WrongDtype, conversion_cost
from ._arrays import NUMBERS, is_untyped
from ._code import Instance, Parameter
from ._elements import builtin_name, canonical
from ._errors import ShapeError
from ._native import MAX_RANK, Role
from ._plan import Plan
from ._shapes import Domain
from ._stream import Stream, as_shape

_MOST_PLANS = 256
_PLAIN = (Stream, type(None), *NUMBERS)
_SUFFIXES = {Role.CONSTANT: "", Role.GATHER: "[]", Role.SCATTER: "[]"}
_PREFIXES = {Role.OUTPUT: "out ", Role.SCATTER: "out ", Role.REDUCE: "reduce ", Role.VOUT: "vout "}


def python_name(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def split_template(name: str) -> tuple[str, str]:
    """Gives a kernel's own name, and its template's arguments."""
    base, _, arguments = name.partition("<")
    return base, arguments[:-1]


class Kernel:
    """A kernel, a reduction or a template of a module. Call it to launch it."""

    def __init__(
        self,
        name: str,
        instances: Sequence[Instance],
        domain: Domain | None = None,
        *,
        is_chosen: bool = False,
    ) -> None:
        self.__name__ = name.rpartition("::")[2] if "<" not in name else name
        self._name = name
        self._instances = instances
        self._domain = domain
        self._is_chosen = is_chosen
        self._plans: dict[tuple[Any, ...], Any] = {}
        comments = dict.fromkeys(each.comment for each in instances if each.comment)
        declarations = "\n".join(each.declaration for each in instances)
        self.__doc__ = "\n\n".join([*comments, declarations])

    @functools.cached_property
    def _candidates(self) -> list[Instance]:
        """Of those that fit equally well, or equally badly, the first counts."""
        return sorted((i for i in self._instances if self._is_chosen or i.is_implied), key=_rarity)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if kwargs:
            args = (*args, *kwargs.values())
        key = (*[a._key if type(a) is Stream else type(a) for a in args], *kwargs)
        call = self._plans.get(key)
        if call is not None:
            return call(args)
        return self._call_anew(key, args, list(kwargs))

    def _call_anew(self, key: tuple[Any, ...], args: Sequence[Any], names: list[str]) -> Any:
        """For arrays and views, whose types do not tell their shapes, and for a first call."""
        details = [_details_of(value) for value in args]
        full_key = (None, *details, *names)
        call = self._plans.get(full_key)
        if call is not None:
            return call(args)
        plan = self._choose(args, names)
        if len(self._plans) >= _MOST_PLANS:
            self._plans.clear()
        streams = plan.streams_among(args)
        types_decide = len(self._candidates) == 1 or all(isinstance(a, _PLAIN) for a in args)
        if types_decide and all(type(each) is Stream and each._key for each in streams):
            self._plans[key] = plan.call_with_streams
        elif all(details) and not any(map(is_untyped, streams)):
            self._plans[full_key] = plan.call
        return plan.call(args)

    def _choose(self, args: Sequence[Any], names: list[str]) -> Plan:
        if not self._candidates:
            made = ", ".join(
                f'{self.__name__}["{split_template(i.name)[1]}"]' for i in self._instances
            )
            raise TypeError(f"{self._name}: its arguments cannot choose an instance; write {made}")
        plans: list[tuple[tuple[int, int], Plan]] = []
        failures: list[tuple[Instance, Exception]] = []
        for instance in self._candidates:
            try:
                places = _bind(instance, args, names)
                plan = Plan(instance, args, places, self._domain)
            except (TypeError, ShapeError, OverflowError) as error:
                failures.append((instance, error))
            else:
                plans.append((_rank(instance, args, places), plan))
        if not plans:
            raise self._explain(failures) from None
        least = min(rank for rank, _ in plans)
        best = [plan for rank, plan in plans if rank == least]
        if any(plan.made_elements != best[0].made_elements for plan in best):
            fitting = "; ".join(plan.instance.name for plan in best)
            raise TypeError(
                f"{self._name}: these arguments suit each of {fitting}; pass the output, or "
                f'choose as in {self.__name__}["{split_template(best[0].instance.name)[1]}"]'
            )
        return best[0]

    def _explain(self, failures: list[tuple[Instance, Exception]]) -> Exception:
        """Takes the failure of the instance that came nearest."""

        def nearness(failure: tuple[Instance, Exception]) -> int:
            instance, error = failure
            if isinstance(error, WrongDtype):
                return instance.parameters.index(error.parameter)
            return -1 if isinstance(error, _WrongArity) else len(instance.parameters)

        instance, error = max(failures, key=nearness)
        message = f"{self._name}: {error}"
        if isinstance(error, WrongDtype):
            message += self._advice_on_instances(instance, error)
        return TypeError(message) if isinstance(error, TypeError) else type(error)(message)

    def _advice_on_instances(self, instance: Instance, error: WrongDtype) -> str:
        base, arguments = split_template(instance.name)
        dtype = canonical(error.found)
        wanted = None if dtype is None else builtin_name(dtype, error.parameter.element.tail)
        parts = [part.strip() for part in arguments.split(",")]
        if not wanted or error.parameter.type_name not in parts:
            return ""
        parts[parts.index(error.parameter.type_name)] = wanted
        name = f"{base}<{', '.join(parts)}>"
        if self._is_chosen or any(each.name == name for each in self._instances):
            return ""
        return f", or add 'template kernel {name};' after its definition"

    def __getitem__(self, arguments: Any) -> Kernel:
        """One instance of a template, by its arguments as Brook spells them: `k["float4"]`."""
        parts = arguments if isinstance(arguments, tuple) else (arguments,)
        wanted = ",".join(str(p).lower() if isinstance(p, bool) else str(p) for p in parts)
        made = [split_template(instance.name)[1] for instance in self._instances]
        found = [
            instance
            for instance, spelled in zip(self._instances, made)
            if spelled and re.sub(r"\s", "", spelled) == re.sub(r"\s", "", wanted)
        ]
        if not found and not any(made):
            raise KeyError(f"{self._name} is not a template")
        if not found:
            raise KeyError(
                f"{self._name} has no instance for {wanted}, only for {'; '.join(made)}; add "
                f"'template kernel {self._name}<{wanted}>;' after its definition"
            )
        return Kernel(found[0].name, found, self._domain, is_chosen=True)

    __iter__ = None

    def domain(
        self, shape: int | Sequence[int], start: int | Sequence[int] | None = None
    ) -> Kernel:
        """The same kernel, which runs only `shape` positions from `start`."""
        extents = as_shape(shape)
        origin = (0,) * len(extents) if start is None else as_shape(start)
        is_sound = all(0 <= number < 1 << 62 for number in extents + origin)
        if not is_sound or len(origin) != len(extents) or not 1 <= len(extents) <= MAX_RANK:
            raise ShapeError(f"there is no domain of the shape {extents} from {origin}")
        domain = Domain(origin, extents)
        return Kernel(self._name, self._instances, domain, is_chosen=self._is_chosen)

    @property
    def __signature__(self) -> inspect.Signature:
        lists = [_signature_of(instance) for instance in self._instances]
        kind = inspect.Parameter
        if any([p.name for p in each] != [p.name for p in lists[0]] for each in lists):
            lists = [[kind("args", kind.VAR_POSITIONAL), kind("kwargs", kind.VAR_KEYWORD)]]
        elif len(lists) > 1:
            lists = [[each.replace(annotation=kind.empty) for each in lists[0]]]
        # An output, which has a default, may come before an input.
        return inspect.Signature(lists[0], __validate_parameters__=False)

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = [instance.number for instance in self._instances]
        code = self._instances[0].code
        return _restore, (code, numbers, self._name, self._domain, self._is_chosen)

    def __repr__(self) -> str:
        return f"<brook.Kernel {self._name}{self.__signature__}>"


def _restore(code: Any, numbers: list[int], name: str, domain: Any, is_chosen: bool) -> Kernel:
    instances = code.instances()
    return Kernel(name, [instances[number] for number in numbers], domain, is_chosen=is_chosen)


class _WrongArity(TypeError):
    pass


def _details_of(value: Any) -> Any:
    """All that a plan depends on; None if that takes longer to find than a plan."""
    if isinstance(value, Stream):
        return value.dtype, value.shape, value._key is None
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape
    return type(value) if isinstance(value, _PLAIN) else None


def _names_of(instance: Instance) -> list[str]:
    names = [python_name(parameter.name) for parameter in instance.parameters]
    counts = collections.Counter(names)
    return [n if n.isidentifier() and counts[n] == 1 else f"_{i}" for i, n in enumerate(names)]


def _signature_of(instance: Instance) -> list[inspect.Parameter]:
    return [
        inspect.Parameter(
            name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=None if each.may_be_left_out else inspect.Parameter.empty,
            annotation=_PREFIXES.get(each.role, "")
            + each.type_name
            + _SUFFIXES.get(each.role, "<>") * max(each.rank, 1),
        )
        for name, each in zip(_names_of(instance), instance.parameters)
    ]


def _bind(instance: Instance, args: Sequence[Any], keywords: list[str]) -> list[int | None]:
    """Each parameter's index among the arguments, whose last ones have these keywords."""
    names, parameters = _names_of(instance), instance.parameters
    positional = len(args) - len(keywords)
    if positional > len(names):
        raise _WrongArity(f"it takes {len(names)} arguments ({', '.join(names)}), not {positional}")
    places = dict(zip(names, range(positional)))
    for index, name in enumerate(map(python_name, keywords), positional):
        if name not in names:
            raise _WrongArity(f"it has no parameter '{name}', only {', '.join(names)}")
        if places.setdefault(name, index) != index:
            raise _WrongArity(f"argument '{name}' is given twice")
    given = {name: index for name, index in places.items() if args[index] is not None}
    for name, parameter in zip(names, parameters):
        if name not in given and not parameter.may_be_left_out:
            raise _WrongArity(f"argument '{name}' is missing{_why_needed(parameter)}")
    return [given.get(name) for name in names]


def _why_needed(parameter: Parameter) -> str:
    return "; nothing else gives the shape of a scatter" * (parameter.role == Role.SCATTER)


def _rarity(instance: Instance) -> list[tuple[bool, bool, int]]:
    elements = [parameter.element for parameter in instance.parameters]
    return [(bool(each.tail), each.dtype.kind != "f", each.size) for each in elements]


def _rank(instance: Instance, args: Sequence[Any], places: list[int | None]) -> tuple[int, int]:
    """The least wins. A last axis means a vector only if no instance takes it as scalars."""
    costs = [
        conversion_cost(parameter, args[index])
        for parameter, index in zip(instance.parameters, places)
        if index is not None and (parameter.role == Role.CONSTANT or is_untyped(args[index]))
    ]
    return sum(len(parameter.element.tail) for parameter in instance.parameters), sum(costs)
