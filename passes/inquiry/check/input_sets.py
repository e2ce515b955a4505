"""The inputs that a check tries. They are fixed by the first step that runs, and given to all later ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, FloatAttr, IntegerAttr
from xdsl.ir import Operation

from irlens.core.ir.program import Program
from irlens.core.ir.semantics.domains import ANY, Domain, domains
from irlens.core.simulator.arguments import DYNAMIC_SIZE, data_type, handle_name
from irlens.core.simulator.elements import Array, Element, declared_shape, element_of, is_scalar
from irlens.core.simulator.random_values import random_values, random_weights

Generator = np.random.Generator
Shape = tuple[int, ...]

_MOST_CONSTANTS = 48
_MODERATE = 2.0**10  # sums of numbers up to this, and down to its inverse, do not cancel badly


@dataclass(frozen=True, slots=True)
class Parameter:
    element: Element
    shape: tuple[int | None, ...]
    domain: Domain
    is_scalar: bool
    constants: tuple[float, ...]  # the program's own, of this parameter's kind


Fill = Callable[[Parameter, Shape, Generator], Array | None]  # None leaves it at the usual values


@dataclass(frozen=True, slots=True, eq=False)
class InputSet:
    """A recipe, so that large inputs are not kept. A parameter of None is a handle, such as a fence."""

    words: str  # as in "on negative integers"; empty for the usual set
    parameters: tuple[Parameter | None, ...]
    seed: int
    sizes: tuple[int, ...]  # for the dynamic sizes, in order
    fill: Fill | None = None
    round: int = 0
    given: tuple[Array | None, ...] = ()  # the user's own, by position

    @property
    def is_plain(self) -> bool:
        """Whether its values are those that a program is meant for, so that any difference counts."""
        return self.fill in (None, _weights)

    def shapes(self) -> Iterator[Shape]:
        sizes = iter(self.sizes)
        for each in self.parameters:
            yield tuple(next(sizes) if size is None else size for size in each.shape) if each else ()

    def arrays(self) -> list[Array | None]:
        arrays: list[Array | None] = []
        for place, (parameter, shape) in enumerate(zip(self.parameters, self.shapes(), strict=True)):
            own = self.given[place] if place < len(self.given) else None
            if own is not None or parameter is None:
                arrays.append(own)
                continue
            seed = (self.seed, place, self.round) if self.round else (self.seed, place)
            values = self.fill(parameter, shape, np.random.default_rng(seed)) if self.fill else None
            if values is None:
                values = random_values(parameter.element, shape, seed, parameter.domain)
            arrays.append(values)
        return [*arrays, *self.given[len(arrays) :]]


def usual_set(program: Program, function: Operation, seed: int) -> InputSet:
    """The inputs of `irlens run` with that seed."""
    restricted, constants, parameters = domains(program.module), _constants(program), list[Parameter | None]()
    for argument in function.regions[0].blocks[0].args:
        type_ = data_type(argument)
        if handle_name(type_):
            parameters.append(None)
            continue
        element, domain = element_of(type_), restricted.get(argument, ANY)
        own = constants[element.is_float]
        parameters.append(Parameter(element, declared_shape(type_), domain, is_scalar(type_), own))
    dynamic = sum(each.shape.count(None) for each in parameters if each)
    return InputSet("", tuple(parameters), seed, (DYNAMIC_SIZE,) * dynamic)


def value_sets(base: InputSet, rounds: int) -> Iterator[InputSet]:
    """Other values at the sizes of `base`, of each kind that changes some parameter."""
    for words, fill in _FILLS.items():
        if _changes(fill, base):
            yield from (replace(base, words=words, fill=fill, round=1 + each) for each in range(rounds))


def with_counts(base: InputSet, count: int) -> InputSet | None:
    """Scalar integers may be sizes and trip counts, which the usual ones are too small to test."""

    def fill(parameter: Parameter, shape: Shape, _: Generator) -> Array | None:
        is_count = parameter.is_scalar and _is_free_integer(parameter) and parameter.element.bits >= 8
        return parameter.element.wrap(count) if is_count else None

    return replace(base, words=f"scalar integers of {count}", fill=fill) if _changes(fill, base) else None


def as_weights(base: InputSet) -> InputSet | None:
    """The usual set with its matrices at the scale of trained weights. None where that changes nothing."""
    if base.fill or base.given or not any(each and _is_matrix(each) for each in base.parameters):
        return None
    return replace(base, words="matrices scaled as weights", fill=_weights)


def nudged(inputs: InputSet, share: float, trial: int) -> list[Array | None]:
    """Each float moved by up to that share of itself, but for those that are exactly at a constant."""
    arrays, generator = inputs.arrays(), np.random.default_rng(trial)
    for place, (parameter, array) in enumerate(zip(inputs.parameters, arrays, strict=False)):
        if parameter and parameter.element.is_float and array is not None:
            moved = array.astype(np.float64) * (1 + share * generator.choice([-1, -0.5, 0.5, 1], array.shape))
            is_exact = np.isin(array, _exact(parameter)) & (inputs.fill is _near_constants)
            arrays[place] = np.where(is_exact, array, parameter.element.array(moved))
    return arrays


def _changes(fill: Fill, base: InputSet) -> bool:
    return any(each and fill(each, (), np.random.default_rng(0)) is not None for each in base.parameters)


def _is_free_integer(parameter: Parameter) -> bool:
    return not parameter.element.is_float and parameter.domain.below is None


def _is_matrix(parameter: Parameter) -> bool:
    return parameter.element.is_float and sum(size != 1 for size in parameter.shape) > 1


def _weights(parameter: Parameter, shape: Shape, generator: Generator) -> Array | None:
    if not _is_matrix(parameter):
        return None
    return random_weights(parameter.element, shape, [int(generator.integers(2**32))], parameter.domain)


def _small_integers(parameter: Parameter, shape: Shape, generator: Generator) -> Array | None:
    if parameter.element.is_float:
        return None
    below = parameter.domain.below
    return parameter.element.wrap(generator.integers(*((-9, 10) if below is None else (0, below)), shape))


def _extreme_integers(parameter: Parameter, shape: Shape, generator: Generator) -> Array | None:
    element = parameter.element
    if not _is_free_integer(parameter) or element.name == "index" or element.bits == 1:
        return None
    half = 1 << (min(element.bits, 64) - 1)
    anywhere = generator.integers(-half, half, shape, np.int64)
    anywhere = anywhere >> generator.choice([0, 0, element.bits // 2 % 64], shape)
    ends = generator.choice(np.array([-half, -half + 1, -1, 0, half - 2, half - 1], np.int64), shape)
    return element.wrap(np.where(generator.random(shape) < 0.4, ends, anywhere))


def _wide_floats(parameter: Parameter, shape: Shape, generator: Generator) -> Array | None:
    if not parameter.element.is_float:
        return None
    # Powers of two, few enough that a square is still finite.
    reach = {"f16": 5}.get(parameter.element.name, 16 if parameter.element.bits > 8 else 2)
    return _signed(parameter, np.exp2(generator.uniform(-reach, reach, shape)), generator)


def _tiny_floats(parameter: Parameter, shape: Shape, generator: Generator) -> Array | None:
    """Large inputs hide a wrong bias or epsilon; small ones bring it out."""
    if not parameter.element.is_float:
        return None
    return _signed(parameter, generator.random(shape) / _MODERATE, generator)


def _near_constants(parameter: Parameter, shape: Shape, generator: Generator) -> Array | None:
    element = parameter.element
    if not parameter.constants or not (element.is_float or _is_free_integer(parameter)):
        return None
    chosen = generator.choice(parameter.constants, shape)
    if not element.is_float:
        return element.wrap(np.asarray(chosen + generator.integers(-1, 2, shape), np.int64))
    factors = 1 + generator.choice([-1, 1], shape) / 2 ** generator.uniform(0, 6, shape)
    beside = np.where(chosen, chosen, 1 / _MODERATE) * factors
    beside = np.where(generator.random(shape) < 0.2, -beside, beside)
    values = np.where(generator.random(shape) < 0.25, generator.choice(_exact(parameter), shape), beside)
    return element.array(np.abs(values) if parameter.domain.positive else values)


def _exact(parameter: Parameter) -> Array:
    moderate = [each for each in parameter.constants if 1 / _MODERATE <= abs(each) <= _MODERATE]
    return parameter.element.array([0, *moderate])


def _signed(parameter: Parameter, sizes: Any, generator: Generator) -> Array:
    signs = 1 if parameter.domain.positive else generator.choice([-1, 1], np.shape(sizes))
    return parameter.element.array(sizes * signs)


_FILLS: dict[str, Fill] = {
    "negative integers": _small_integers,
    "extreme integers": _extreme_integers,
    "floats of wide range": _wide_floats,
    "tiny floats": _tiny_floats,
    "numbers near the program's constants": _near_constants,
}


def _constants(program: Program) -> dict[bool, tuple[float, ...]]:
    """By whether they are floats. The largest floats stand for infinity, and are left out."""
    found: dict[bool, dict[float, None]] = {True: {}, False: {}}
    for op in program.module.walk():
        for attribute in (*op.properties.values(), *op.attributes.values()):
            for number in _numbers(attribute, op):
                if abs(number) < (1e15 if isinstance(number, float) else 2**62):
                    found[isinstance(number, float)][number] = None
    return {kind: tuple(numbers)[:_MOST_CONSTANTS] for kind, numbers in found.items()}


def _numbers(attribute: object, op: Operation) -> Sequence[float]:
    if isinstance(attribute, FloatAttr) or (isinstance(attribute, IntegerAttr) and not op.operands):
        return [attribute.value.data]
    if isinstance(attribute, DenseIntOrFPElementsAttr) and len(attribute) and attribute.is_splat():
        first = next(iter(attribute.iter_values()))
        return [first] if isinstance(first, int | float) else []
    return []
