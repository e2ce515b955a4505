"""Results that are kept on the immutable object that they were computed from."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

Given = TypeVar("Given")
Result = TypeVar("Result")


def per_object(compute: Callable[[Given], Result]) -> Callable[[Given], Result]:
    """As `cached_property`, for another's class. `cache` would hash a type or a map anew at each call."""
    key = f"{compute.__module__}.{compute.__qualname__}"

    @wraps(compute)
    def remembered(given: Given) -> Result:
        kept: dict[str, Result] = given.__dict__
        if key not in kept:
            kept[key] = compute(given)
        return kept[key]

    return remembered
