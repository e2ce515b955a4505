"""Long constants, found without reading their digits, so that the code around them is read without them."""

import re
from binascii import a2b_hex
from collections.abc import Iterator
from functools import lru_cache

LONG = 20_000  # characters
_PIECE = 1 << 18  # characters; a copy of this size stays in the processor's cache
_START = re.compile(r'"0x|<(?<=dense<)\[')
_STEM = "irlens_weights_"
_STAND_IN = re.compile(rf"({_STEM}\d++)")


class Weights:
    """A text in which a word, made of its hash, stands in for each long literal. Lines and ops stay."""

    def __init__(self, text: str = "") -> None:
        self._text = text
        self._spans: dict[str, slice] = {}  # not the literals, which would hold the text a second time
        pieces, kept = [], 0
        for start, end in _long_literals(text):
            pieces += [text[kept:start], word := f"{_STEM}{_hash(text, start, end)}"]
            self._spans[word], kept = slice(start, end), end
        self.abridged = "".join([*pieces, text[kept:]]) if pieces else text

    def restored(self, text: str) -> str:
        if not self._spans:
            return text
        spans = self._spans
        return "".join([self._text[spans[each]] if each in spans else each for each in _STAND_IN.split(text)])

    def restored_length(self, text: str, end: int) -> int:
        """That of `text[:end]`, which turns a column of an abridged line into the real one."""
        words = filter(self._spans.__contains__, _STAND_IN.findall(text, 0, end) if self._spans else ())
        return end + sum(self._spans[word].stop - self._spans[word].start - len(word) for word in words)

    def hex_bytes(self, digits: str) -> bytes:
        """Of `0x…` or the word for it. Raises ValueError for anything else."""
        text, span = (
            (self._text, self._spans[digits]) if digits in self._spans else (digits, slice(0, len(digits)))
        )
        if not text.startswith("0x", span.start):
            raise ValueError("it does not start with 0x")
        return b"".join(map(a2b_hex, _pieces(text, span.start + 2, span.stop)))


@lru_cache(maxsize=2)
def weights_of(text: str) -> Weights:
    return Weights(text)


def _pieces(text: str, start: int, end: int) -> Iterator[str]:
    return (text[at : min(at + _PIECE, end)] for at in range(start, end, _PIECE))


def _hash(text: str, start: int, end: int) -> int:
    return abs(hash(tuple(map(hash, _pieces(text, start, end)))))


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
