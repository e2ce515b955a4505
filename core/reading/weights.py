"""Long constants, found without reading their digits, so that the code around them is read without them."""

import re
from binascii import a2b_hex
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256

from irlens.core.reading import weight_store as store
from irlens.core.reading.weight_store import DIGITS, PIECE, STEM, WORD

LONG = 20_000  # characters
_WORTH_STORING = 1 << 20  # characters, in all of a text's long literals
_START = re.compile(r'"0x|<(?<=dense<)\[')


class Weights:
    """A text in which a word, made of its digest, stands for each long literal. Lines and ops stay."""

    def __init__(self, text: str = "") -> None:
        self._text = text
        self._spans: dict[str, range] = {}  # not the literals, which would hold the text a second time
        pieces, kept = [], 0
        for span in _long_literals(text):
            pieces += [text[kept : span.start], word := _word(_pieces(text, span))]
            self._spans[word], kept = span, span.stop
        self.abridged = "".join([*pieces, text[kept:]]) if pieces else text

    def restored(self, text: str) -> str:
        """With the literals that this text had."""
        if not self._spans:
            return text
        parts = ((self._spans.get(each), each) for each in WORD.split(text))
        return "".join([self._text[span.start : span.stop] if span else each for span, each in parts])

    def restored_length(self, text: str, end: int) -> int:
        """That of `text[:end]`, which turns a column of an abridged line into the real one."""
        words = WORD.findall(text, 0, end) if self._spans else ()
        return end + sum(len(self._spans.get(word, word)) - len(word) for word in words)

    def whole(self, literal: str) -> str:
        """Also with what is in the store."""
        return store.whole(self.restored(literal))

    def whole_length(self, literal: str) -> int:
        stored = (word for word in WORD.findall(literal) if word not in self._spans)
        return self.restored_length(literal, len(literal)) + sum(store.length_of(x) - len(x) for x in stored)

    def hex_bytes(self, digits: str) -> bytes:
        """Of `0x…` or the word for it. Raises ValueError for anything else."""
        if digits in self._spans:
            pieces = _pieces(self._text, self._spans[digits])
        else:
            pieces = store.pieces_of(digits) if store.is_open() and WORD.fullmatch(digits) else iter([digits])
        if not (first := next(pieces)).startswith("0x"):
            raise ValueError("it does not start with 0x")
        return b"".join([a2b_hex(first[2:]), *map(a2b_hex, pieces)])

    def put_away(self) -> str:
        """The abridged text, once its literals are in the store."""
        if sum(map(len, self._spans.values())) < _WORTH_STORING:
            return self._text
        try:
            for word, span in self._spans.items():
                store.keep(word, _pieces(self._text, span))
        except OSError:
            return self._text
        return self.abridged


@lru_cache(maxsize=2)
def weights_of(text: str) -> Weights:
    return Weights(text)


def put_away(text: str) -> str:
    """The text as it is, unless a store is open and the text has much to put there."""
    return Weights(text).put_away() if store.is_open() and len(text) > _WORTH_STORING else text


def _pieces(text: str, span: range) -> Iterator[str]:
    return (text[at : min(at + PIECE, span.stop)] for at in span[::PIECE])


def _word(pieces: Iterator[str]) -> str:
    digest = sha256()
    for piece in pieces:
        digest.update(piece.encode(errors="replace"))
    return f"{STEM}{int.from_bytes(digest.digest()) % 10**DIGITS:0{DIGITS}d}"


def _long_literals(text: str) -> Iterator[range]:
    """The inside of each long `"0x…"` and `dense<[…]>` that is on one line."""
    position = 0
    while len(text) - position > LONG and (found := _START.search(text, position)):
        is_list = found[0][0] == "<"
        start = found.start() + 1 + is_list
        end = text.find(">" if is_list else '"', start)
        if end < 0:
            return
        if end - start > LONG and all(text.find(sign, start, end) < 0 for sign in '\n"\\'):
            yield range(start, max(text.rfind("]", start, end), start + 1) if is_list else end)
        position = end + 1
