"""Numbers and names as they appear in sentences."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


def format_bytes(count: int | None) -> str:
    """A short size such as `192 KiB`."""
    if count is None:
        return "? B"
    size = float(count)
    for unit in ("B", "KiB", "MiB", "GiB", "TiB"):
        if abs(size) < 1024 or unit == "TiB":
            break
        size /= 1024
    return f"{size:.1f}".removesuffix(".0") + f" {unit}"


def format_count(count: float, unit: str = "") -> str:
    """A short number such as `3.63 G`."""
    return _scaled(count, [prefix + unit for prefix in ("", *"kMGTP")])


def format_time(nanoseconds: float) -> str:
    return _scaled(nanoseconds, ("ns", "µs", "ms", "s"))


def _scaled(amount: float, units: Sequence[str]) -> str:
    power = next((at for at in range(len(units)) if abs(amount) < 999.5 * 1000**at), len(units) - 1)
    return f"{float(f'{amount / 1000**power:.3g}'):g} {units[power]}".strip()


def format_shape(shape: Iterable[int | None]) -> str:
    return "×".join("?" if size is None else str(size) for size in shape)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """`; did you mean 'x'?` where a known word is close, else nothing."""
    nearest = get_close_matches(word, list(known), n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def at_most(most: int, lines: Iterable[str]) -> list[str]:
    """Where there are too many, the last one counts the rest."""
    lines = list(lines)
    return lines if len(lines) <= most else [*lines[: most - 1], f"and {len(lines) - most + 1} more"]


def joined(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(phrases[:-1]), *phrases[-1:])))


def first_few(most: int, phrases: Sequence[str]) -> str:
    """Such as `a, b and 3 more`."""
    return joined([*phrases[:most], f"{len(phrases) - most:,} more"] if phrases[most:] else phrases)


def as_sentence(clause: str) -> str:
    """Unlike `capitalize`, it leaves `L1` and `KiB` as they are."""
    return f"{clause[:1].upper()}{clause[1:]}."


def uncapitalized(title: str) -> str:
    """For the middle of a sentence. A first word such as `DRAM` or `L1` stays as it is."""
    return title[:1].lower() + title[1:] if title[1:2].islower() else title
