"""Folding by indentation, which works on broken IR and while the user types."""

import re
from collections.abc import Iterator

from PySide6.QtGui import QTextBlock, QTextDocument

_VALUE = re.compile(r"%[\w$.#:-]+")


def can_fold(block: QTextBlock) -> bool:
    return block.text().rstrip().endswith("{") and next(_inside(block), None) is not None


def is_folded(block: QTextBlock) -> bool:
    return block.isVisible() and block.next().isValid() and not block.next().isVisible()


def set_folded(block: QTextBlock, folded: bool) -> None:
    last = block
    for last in _inside(block) if folded else _hidden_after(block):
        last.setVisible(not folded)
    block.document().markContentsDirty(block.position(), last.position() + last.length() - block.position())


def unfold_around(block: QTextBlock) -> None:
    while not block.isVisible() and block.previous().isValid():
        block = block.previous()
    set_folded(block, False)


def fold_key(block: QTextBlock) -> str:
    """What finds the same fold in the next step: the longest stretch of its line without a value name."""
    text = block.text().strip()
    return max(_VALUE.split(text), key=len)


def refold(document: QTextDocument, key: str, near: int) -> QTextBlock | None:
    """Folds the line with that key that is nearest to line `near`."""
    blocks: list[QTextBlock] = []
    cursor = document.find(key)
    while not cursor.isNull() and len(blocks) < 200:
        if can_fold(cursor.block()) and fold_key(cursor.block()) == key:
            blocks.append(cursor.block())
        cursor = document.find(key, cursor)
    if not blocks:
        return None
    block = min(blocks, key=lambda each: abs(each.blockNumber() - near))
    set_folded(block, True)
    return block


def _inside(block: QTextBlock) -> Iterator[QTextBlock]:
    depth, block = _indent(block.text()), block.next()
    while block.isValid():
        text = block.text()
        if text.strip() and _indent(text) <= depth and not text.lstrip().startswith("^"):
            return
        yield block
        block = block.next()


def _hidden_after(block: QTextBlock) -> Iterator[QTextBlock]:
    while (block := block.next()).isValid() and not block.isVisible():
        yield block


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
