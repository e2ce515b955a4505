"""Text made ready for an editor, which is slow on long lines. It uses no Qt, so that a worker can do it.

What is left out stands as one private-use character. No edit can damage half of a single character, so
whatever is typed around it, restoring gives the text that the user meant.
"""

import re
from dataclasses import dataclass, field

from irlens.core.reading.weight_store import STEM, WORD

LONG_LINE = 2000
_HEAD, _TAIL = 1200, 300
_BASIC_PLANE = range(0xE000, 0xF900)
_UPPER_PLANES = 0xF0000
STAND_IN = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
# Qt takes the first of these as breaks between lines; the others would be mistaken for stand-ins.
_UNSHOWABLE = re.compile(f"[\r\u2028\u2029\ufdd0\ufdd1\ue000-\uf8ff\U000f0000-\U0010ffff]+|{WORD.pattern}")


@dataclass(slots=True)
class Elisions:
    hidden: dict[str, str] = field(default_factory=dict)  # by stand-in

    def elide(self, text: str) -> str:
        if text.isascii() and "\r" not in text and STEM not in text:
            return "\n".join(
                [line if len(line) <= LONG_LINE else self._short(line) for line in text.split("\n")]
            )
        return "\n".join(map(self._short, text.split("\n")))

    def restore(self, shown: str) -> str:
        return (
            STAND_IN.sub(lambda found: self.hidden.get(found[0], found[0]), shown) if self.hidden else shown
        )

    def _short(self, line: str) -> str:
        if len(line) <= LONG_LINE:
            return _UNSHOWABLE.sub(lambda found: self._hide(found[0]), line)
        return self._short(line[:_HEAD]) + self._hide(line[_HEAD:-_TAIL]) + self._short(line[-_TAIL:])

    def _hide(self, piece: str) -> str:
        number = len(self.hidden)
        stand_in = chr(_BASIC_PLANE[number] if number < len(_BASIC_PLANE) else _UPPER_PLANES + number)
        self.hidden[stand_in] = piece
        return stand_in


@dataclass(frozen=True, slots=True, eq=False)
class Listing:
    shown: str
    elisions: Elisions

    @classmethod
    def of(cls, text: str) -> "Listing":
        elisions = Elisions()
        return cls(elisions.elide(text), elisions)
