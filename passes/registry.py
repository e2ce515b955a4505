"""The built-in passes: irlens's own, xDSL's, and those of xDSL plug-ins."""

import inspect
import pkgutil
from collections.abc import Callable
from functools import cache

from xdsl.passes import ModulePass
from xdsl.transforms import get_all_passes

from irlens.core.ir.context import adopt_all
from irlens.core.records.pass_options import configure, describe_options
from irlens.core.records.source import InputError
from irlens.core.records.steps import PassInfo, PassSpec
from irlens.core.support.phrasing import suggestion
from irlens.passes.base import Pass, TextPass
from irlens.passes.families import listed

FORCE_BUILT_IN = "irlens."  # before a name, it picks the built-in pass although the tool has one too


@cache
def _xdsl_passes() -> dict[str, Callable[[], type[ModulePass]]]:
    from xdsl.universe import Universe  # looking through the installed packages is slow

    try:
        return Universe.get_multiverse().all_passes
    except Exception as error:
        raise InputError(f"an xDSL plug-in cannot be loaded: {error}") from error


def is_built_in(name: str) -> bool:
    return name in listed("PASSES") or name in _xdsl_passes()


def _pass_class(name: str) -> type[Pass | TextPass | ModulePass]:
    if name in listed("PASSES"):
        found: type[Pass] = pkgutil.resolve_name(listed("PASSES")[name])
        return found
    if name in _xdsl_passes():
        return _xdsl_passes()[name]()
    hint = (
        suggestion(name, [*listed("PASSES"), *_xdsl_passes()]) or "; for another compiler's, choose its tool"
    )
    raise InputError(f"there is no built-in pass '{name}'{hint}")


def create_pass(spec: PassSpec) -> Pass | TextPass:
    adopt_all()
    pass_class = _pass_class(spec.name.removeprefix(FORCE_BUILT_IN))
    if issubclass(pass_class, Pass | TextPass):
        return configure(pass_class, spec)
    from irlens.passes.xdsl.adapter import XdslPass  # slow to import

    return XdslPass(configure(pass_class, spec))


def all_passes() -> list[PassInfo]:
    """irlens's own first. This imports every pass."""
    own, from_xdsl = listed("PASSES"), get_all_passes()
    infos = []
    for name in [*sorted(own), *sorted(_xdsl_passes().keys() - own.keys())]:
        origin = "irlens" if name in own else "xDSL" if name in from_xdsl else "plug-in"
        try:
            pass_class = _pass_class(name)
            infos.append(PassInfo(name, _summary(pass_class), describe_options(pass_class), origin))
        except ImportError as error:
            infos.append(PassInfo(name, f"Cannot be loaded: {error}", (), origin))
    return infos


def _summary(pass_class: type) -> str:
    text = inspect.cleandoc(pass_class.__doc__ or "")
    if text.startswith(f"{pass_class.__name__}("):  # what `dataclass` writes where there is no docstring
        return ""
    return " ".join(text.split("\n\n")[0].split()).split(". ")[0].removesuffix(".")
