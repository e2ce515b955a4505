"""Long constants, found without reading their digits, so that the code around them is read without them."""

import re
from collections.abc import Iterator
from functools import lru_cache

LONG = 20_000  # characters
_START = re.compile(r'"0x|<(?<=dense<)\[')
_STEM = "irlens_weights_"
_STAND_IN = re.compile(rf"({_STEM}\d++)")


class Weights:
    """A text in which a word, made of its hash, stands in for each long literal. Lines and ops stay."""

    def __init__(self, text: str = "") -> None:
        self._literals: dict[str, str] = {}
        pieces, kept = [], 0
        for start, end in _long_literals(text):
            literal = text[start:end]
            pieces += [text[kept:start], word := f"{_STEM}{abs(hash(literal))}"]
            self._literals[word], kept = literal, end
        self.abridged = "".join([*pieces, text[kept:]]) if pieces else text

    def restored(self, text: str) -> str:
        if not self._literals:
            return text
        return "".join([self._literals.get(piece, piece) for piece in _STAND_IN.split(text)])

    def restored_length(self, text: str, end: int) -> int:
        """That of `text[:end]`, which turns a column of an abridged line into the real one."""
        words = _STAND_IN.findall(text, 0, end) if self._literals else ()
        return end + sum(len(self._literals.get(word, word)) - len(word) for word in words)


@lru_cache(maxsize=2)
def weights_of(text: str) -> Weights:
    return Weights(text)


def _long_literals(text: str) -> Iterator[tuple[int, int]]:
    """The inside of each long `"0x…"` and `dense<[…]>` that is on one line."""
    position = 0
    while len(text) - position > LONG and (found := _START.search(text, position)):
        start = found.start() + 1
        end = text.find('"' if found[0][0] == '"' else ">", start)
        if end < 0:
            return
        if end - start > LONG and all(text.find(sign, start, end) < 0 for sign in '\n"\\'):
            yield start, end
        position = end + 1
