"""Seeded values for the inputs that nobody gave, and for weights that are not in the text."""

from collections.abc import Sequence
from math import prod, sqrt

import numpy as np

from irlens.core.ir.semantics.domains import ANY, Domain
from irlens.core.simulator.elements import Array, Element

_INTEGERS_BELOW, _INDICES_BELOW = 8, 5


def narrowed(element: Element, domain: Domain) -> Domain:
    """What is left of a domain once the usual values are taken into account."""
    if element.is_float:
        return Domain(positive=domain.positive)
    return Domain(domain.below) if domain.below is not None and domain.below < _usual_bound(element) else ANY


def random_values(element: Element, shape: Sequence[int], seed: Sequence[int], domain: Domain = ANY) -> Array:
    """The same for a tensor and for a memref. Integers are small, and can be sizes and divisors."""
    domain = narrowed(element, domain)
    if element.is_float:
        return _uniform(element, shape, seed, *((0.5, 1) if domain.positive else (-1, 1)))
    low, high = (1, _usual_bound(element)) if domain.below is None else (0, domain.below)
    return element.wrap(np.random.default_rng(seed).integers(low, high, shape, np.int8))


def random_weights(
    element: Element, shape: Sequence[int], seed: Sequence[int], domain: Domain = ANY
) -> Array:
    """A matrix or a filter keeps its input's scale, so that a deep model neither overflows nor fades.

    A vector is positive, since it may be a variance.
    """
    sizes = [size for size in shape if size > 1]
    if not element.is_float or domain.positive or len(sizes) < 2:
        return random_values(element, shape, seed, domain & Domain(positive=True))
    bound = sqrt(3 * max(sizes[0], sizes[-1]) / prod(sizes))
    return _uniform(element, shape, seed, -bound, bound)


def _usual_bound(element: Element) -> int:
    return _INDICES_BELOW if element.name == "index" else _INTEGERS_BELOW


def _uniform(element: Element, shape: Sequence[int], seed: Sequence[int], low: float, high: float) -> Array:
    values = np.asarray(np.random.default_rng(seed).random(shape, np.float32))
    values *= high - low
    values += low
    return element.array(values)
