"""Array expressions for JAX, each of which XLA compiles as a whole."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
from jax import Array

if jax.default_backend() != "gpu":
    raise ImportError("JAX finds no GPU")

Peer = Callable[..., Callable[[], Array]]


def compiled(function: Callable[..., Array]) -> Peer:
    """Arrays move to the GPU before the timing, and integers become constants."""

    def prepare(*arguments: object) -> Callable[[], Array]:
        inputs = arguments[:-1]
        constants = [i for i, each in enumerate(inputs) if isinstance(each, int)]
        placed = [each if isinstance(each, int) else jax.device_put(each) for each in inputs]
        return partial(jax.jit(function, static_argnums=constants), *placed)

    return prepare


def window(padded: Array, corner: list[int], like: Array) -> Array:
    return padded[tuple(slice(start, start + like.shape[i]) for i, start in enumerate(corner))]


def neighbours(u: Array) -> Array:
    """The sum of the two nearest elements along each axis, with the edges repeated."""
    padded = jnp.pad(u, 1, mode="edge")
    total = jnp.zeros_like(u)
    for axis in range(u.ndim):
        for corner in (0, 2):
            corners = [corner if each == axis else 1 for each in range(u.ndim)]
            total += window(padded, corners, u)
    return total


@compiled
def dot(a: Array, b: Array) -> Array:
    return jnp.sum(a * b)


@compiled
def chain(a: Array, b: Array) -> Array:
    return 0.5 * jnp.sqrt(a * a + b * b)


@compiled
def softmax(a: Array) -> Array:
    return jax.nn.softmax(a, axis=1)


@compiled
def transpose(a: Array) -> Array:
    return a.T


@compiled
def permute(a: Array) -> Array:
    return a.transpose(2, 0, 1)


@compiled
def min_plus(a: Array, b: Array) -> Array:
    return jnp.min(a[:, :, None] + b[None, :, :], axis=1)


@compiled
def convolve(image: Array, weights: Array) -> Array:
    taps = len(weights)
    padded = jnp.pad(image, taps // 2, mode="edge")
    total = jnp.zeros_like(image)
    for j in range(taps):
        for i in range(taps):
            total += weights[j, i] * window(padded, [j, i], image)
    return total


@compiled
def heat3(u: Array) -> Array:
    return 0.4 * u + 0.1 * neighbours(u)


@compiled
def small_steps(first: Array, steps: int) -> Array:
    return jax.lax.fori_loop(0, steps, lambda _, u: 0.2 * (u + neighbours(u)), first, unroll=10)
