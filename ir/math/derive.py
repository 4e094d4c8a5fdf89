#!/usr/bin/python3
"""Prints Coefficients.h: every polynomial and constant of the math functions.

Usage: ir/math/derive.py > ir/math/Coefficients.h. It needs Debian's python3-mpmath.

Lawson's algorithm finds the weights under which a least-squares fit is the minimax fit. The
coefficients are then rounded from the lowest up, and the rest are fitted again each time, so that
they make up for the rounding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp

mp.prec = 400
Real = Any
Function = Callable[[Real], Real]
NODES, ROUNDS = 200, 20


@dataclass(frozen=True)
class Format:
    precision: int
    exponent_bits: int

    def either(self, for_float: Any, for_double: Any) -> Any:
        return for_float if self.precision == 24 else for_double

    def rounded(self, value: Real, spare_bits: int = 0) -> Real:
        with mp.workprec(self.precision - spare_bits):
            return +value

    def parts(self, value: Real, count: int, spare_bits: int = 0) -> list[Real]:
        """Numbers that add up to the value. The first ends in `spare_bits` zeros."""
        first = self.rounded(value, spare_bits)
        return [first, *self.parts(value - first, count - 1)] if count > 1 else [first]


def least_squares(sums: list[Real], targets: list[Real], known: list[Real]) -> list[Real]:
    """Solves the normal equations for the coefficients after the known ones."""
    free = range(len(known), len(targets))
    rows = [
        [sums[i + j] for j in free] + [targets[i] - mp.fdot(known, sums[i : i + len(known)])]
        for i in free
    ]
    # The matrix is positive definite, so it needs no pivoting.
    for i in range(len(rows)):
        pivot = rows[i] = [value / rows[i][i] for value in rows[i]]
        for k, row in enumerate(rows):
            if k != i:
                rows[k] = [value - row[i] * other for value, other in zip(row, pivot)]
    return [row[-1] for row in rows]


def fit(
    form: Format, terms: int, low: Real, high: Real, wanted: Function, weight: Function
) -> tuple[list[Real], Real]:
    """A polynomial P, lowest term first, for which the most of |(P - wanted) weight| is least."""
    xs = [low + (high - low) * mp.sinpi((k + 0.5) / mp.mpf(2 * NODES)) ** 2 for k in range(NODES)]
    ys = [wanted(x) for x in xs]
    scales = [abs(weight(x)) for x in xs]
    powers = [[x**power for x in xs] for power in range(2 * terms - 1)]

    def errors(polynomial: list[Real]) -> list[Real]:
        return [abs(mp.polyval(polynomial[::-1], x) - y) * s for x, y, s in zip(xs, ys, scales)]

    emphasis = [scale**2 for scale in scales]
    for _ in range(ROUNDS):
        sums = [mp.fdot(emphasis, power) for power in powers]
        weighted = [e * y for e, y in zip(emphasis, ys)]
        targets = [mp.fdot(weighted, power) for power in powers[:terms]]
        found = errors(least_squares(sums, targets, []))
        worst = max(found)
        emphasis = [e * error / worst for e, error in zip(emphasis, found)]
    polynomial: list[Real] = []
    while len(polynomial) < terms:
        polynomial.append(form.rounded(least_squares(sums, targets, polynomial)[0]))
    return polynomial, max(errors(polynomial))


def polynomials(form: Format) -> list[tuple[str, str, tuple[list[Real], Real]]]:
    """Each weight turns the polynomial's error into the relative error of what it serves."""
    found = []

    def add(
        name: str,
        meaning: str,
        terms: tuple[int, int],
        interval: tuple[Real, Real],
        whole: Function,
        head: Function,
        factor: Function,
        weight: Function = lambda _: 1,
    ) -> None:
        """Fits P so that head + factor P is near whole."""
        best = fit(
            form,
            form.either(*terms),
            mp.mpf(interval[0]),
            mp.mpf(interval[1]),
            lambda x: (whole(x) - head(x)) / factor(x),
            lambda x: factor(x) / whole(x) * weight(x),
        )
        found.append((name, meaning, best))

    def add_odd(name: str, meaning: str, terms: tuple[int, int], end: Real, f: Function) -> None:
        add(name, meaning, terms, (0, end**2), lambda z: f(mp.sqrt(z)) / mp.sqrt(z), one, same)

    def add_even(name: str, meaning: str, terms: tuple[int, int], end: Real, f: Function) -> None:
        add(name, meaning, terms, (0, end**2), lambda z: f(mp.sqrt(z)), one, same)

    def zero(_: Real) -> Real:
        return 0

    def one(_: Real) -> Real:
        return 1

    def same(x: Real) -> Real:
        return x

    def square(x: Real) -> Real:
        return x * x

    # The nearest multiple is found with a rounded factor, so a remainder can be a little larger.
    octave = (-mp.ln2 * 0.5005, mp.ln2 * 0.5005)
    quadrant = mp.mpf(form.either(0.8, 0.786))
    mantissa = (43 / 64 - 1, 43 / 32 - 1)

    add("exp", "e^r = 1 + r + r^2 P(r)", (5, 10), octave, mp.exp, lambda r: 1 + r, square)
    add("expm1", "e^r - 1 = r + r^2 P(r)", (6, 11), octave, mp.expm1, same, square)
    add("exp2", "2^r = 1 + r P(r)", (6, 11), (-0.5, 0.5), lambda r: 2**r, one, same)
    add_odd("sinh", "sinh(r) = r + r^3 P(r^2)", (3, 5), octave[1], mp.sinh)
    add_even("cosh", "cosh(r) = 1 + r^2 P(r^2)", (3, 5), octave[1], mp.cosh)
    add("log", "ln(1 + f) = f + f^2 P(f)", (9, 21), mantissa, mp.log1p, same, square)

    def add_logarithm(base: int) -> None:
        slope = form.rounded(1 / mp.log(base))
        add(
            f"log{base}",
            f"log{base}(1 + f) = f log{base}OfE + f P(f)",
            (10, 22),
            mantissa,
            lambda f: mp.log(1 + f, base),
            lambda f: slope * f,
            same,
        )

    add_logarithm(2)
    add_logarithm(10)
    add(
        "atanh",
        "2 atanh(s) = s (2 + 2/3 z + z^2 P(z)), with z = s^2",
        (3, 7),
        (0, (3 - mp.sqrt(8)) ** 2),
        lambda z: 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z),
        lambda z: 2 + 2 * z / 3,
        square,
    )
    add_odd("sin", "sin(r) = r + r^3 P(r^2)", (3, 6), quadrant, mp.sin)
    add_even("cos", "cos(r) = 1 + r^2 P(r^2)", (4, 7), quadrant, mp.cos)
    add_odd("sinPi", "sin(pi r) / pi = r + r^3 P(r^2)", (4, 8), 0.5, lambda r: mp.sinpi(r) / mp.pi)
    add_odd("asin", "asin(a) = a + a^3 P(a^2)", (5, 12), 0.5, mp.asin)
    add_odd("atan", "atan(t) = t + t^3 P(t^2)", (8, 20), 1, mp.atan)
    add(
        "inverseCubeRoot",
        "(1 + f)^(-1/3) = P(f), as a first guess",
        (6, 6),
        (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1),
        lambda f: 1 / mp.cbrt(1 + f),
        zero,
        one,
    )
    add(
        "inverseRoot",
        "t^(-1/2) = P(t) from 3/4 to 27/32, as a first guess",
        (2, 2),
        (0.75, 27 / 32),
        lambda t: 1 / mp.sqrt(t),
        zero,
        one,
    )
    add(
        "erfNear",
        "erf(a) = a + a P(a^2), up to 1",
        (7, 12),
        (0, 1),
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z),
        one,
        one,
    )
    add(
        "erfFar",
        "ln(erfc(1 + t)) = P(t), as far as erf differs from 1",
        (7, 18),
        (0, form.either(3, 5)),
        lambda t: mp.log(mp.erfc(1 + t)),
        zero,
        one,
        lambda t: mp.log(mp.erfc(1 + t)) * mp.erfc(1 + t) / mp.erf(1 + t),
    )

    def scaled_erfc(t: Real) -> Real:
        a = 3 * (1 + t) / (1 - t)
        return mp.erfc(a) * mp.exp(a * a) * (a + 3)

    add(
        "erfc",
        "erfc(a) e^(a^2) (a + 3) = P(t), with t = (a - 3) / (a + 3)",
        (10, 24),
        (-1, form.either(7.1 / 13.1, 24.3 / 30.3)),
        scaled_erfc,
        zero,
        one,
    )
    add(
        "lgamma",
        "lgamma(2 + t) = t (t + 1) P(t), from 1 to 3",
        (14, 29),
        (-1, 1),
        lambda t: mp.loggamma(2 + t),
        zero,
        lambda t: t * (t + 1),
    )

    def stirling(z: Real) -> Real:
        a = 1 / mp.sqrt(z)
        return mp.loggamma(a) - (a - 0.5) * mp.log(a) + a - mp.log(2 * mp.pi) / 2

    add(
        "stirling",
        "what Stirling's formula lacks of lgamma(1 / u) = u P(u^2), from 3",
        (3, 10),
        (0, 1 / 9),
        stirling,
        zero,
        mp.sqrt,
        stirling,
    )
    return found


def constants(form: Format) -> list[tuple[str, str, list[Real]]]:
    short = "; an exponent times the first part is exact"
    return [
        ("ln2", "ln(2)", form.parts(mp.ln2, 2)),
        ("shortLn2", "ln(2)" + short, form.parts(mp.ln2, 2, form.exponent_bits)),
        ("log10Of2", "log10(2)" + short, form.parts(mp.log10(2), 2, form.exponent_bits)),
        ("ln10", "ln(10)", form.parts(mp.ln10, 2)),
        ("log2OfE", "1 / ln(2)", form.parts(1 / mp.ln2, 1)),
        ("log10OfE", "1 / ln(10)", form.parts(1 / mp.ln10, 1)),
        ("halfPi", "pi / 2", form.parts(mp.pi / 2, 3)),
        ("twoOverPi", "2 / pi", form.parts(2 / mp.pi, 1)),
        ("cubeRootsOfTwo", "2^(1/3) and 2^(-1/3)", [form.rounded(mp.cbrt(x)) for x in (2, 0.5)]),
        ("twoThirds", "2 / 3", form.parts(mp.mpf(2) / 3, 2)),
        ("stirlingOffset", "(ln(2 pi) - 1) / 2", form.parts((mp.log(2 * mp.pi) - 1) / 2, 2)),
    ]


def listed(words: list[str], indent: int, per_line: int) -> str:
    lines = [", ".join(words[i : i + per_line]) for i in range(0, len(words), per_line)]
    return "{" + (",\n" + " " * (indent + 1)).join(lines) + "}"


def table(name: str, comment: str, floats: list[Real], doubles: list[Real]) -> str:
    short = [float(value).hex().replace("0000000p", "p") for value in floats]
    long = [float(value).hex() for value in doubles]
    return (
        f"/// {comment}\nconstexpr Table {name}{{\n"
        f"    {listed(short, 4, 5)},\n    {listed(long, 4, 3)}}};\n"
    )


def main() -> None:
    single, double = Format(24, 8), Format(53, 11)
    print("// Written by derive.py. Do not edit. Errors are relative, for float and for double.")
    print('#pragma once\n\n#include "ir/math/Formula.h"\n')
    print("// clang-format off\nnamespace brcc::ir::math::table {\n")
    for (name, meaning, narrow), (_, _, wide) in zip(polynomials(single), polynomials(double)):
        errors = " and ".join(f"2^{float(mp.log(error, 2)):.1f}" for _, error in (narrow, wide))
        print(table(name, f"{meaning}; {errors}", narrow[0], wide[0]))
    for (name, meaning, floats), (_, _, doubles) in zip(constants(single), constants(double)):
        print(table(name, meaning, floats, doubles))
    words = 19
    with mp.workprec(64 * (words + 1)):
        bits = int(mp.ldexp(2 / mp.pi, 64 * words))
    digits = [f"0x{bits >> 64 * i & 2**64 - 1:016x}" for i in reversed(range(words))]
    print("/// The bits of 2 / pi after the point.")
    print(f"constexpr uint64_t bitsOfTwoOverPi[] =\n    {listed(digits, 4, 4)};\n")
    print("} // namespace brcc::ir::math::table\n// clang-format on")


if __name__ == "__main__":
    main()
