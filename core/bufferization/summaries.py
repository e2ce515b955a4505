"""What a caller has to know of its callee."""

from dataclasses import dataclass

from xdsl.ir import Operation

from irlens.core.ir.bufferizable.model import Access, Alias
from irlens.core.records.bufferization import Argument


@dataclass(frozen=True, slots=True)
class Summary:
    arguments: dict[int, Argument]
    read_only_results: frozenset[int] = frozenset()  # they may be constants
    shared_results: tuple[tuple[int, int], ...] = ()  # pairs that may be one buffer
    same_results: tuple[tuple[int, int], ...] = ()  # those of them that are always the very same tensor

    def access(self, call: Operation, index: int) -> Access:
        argument = self.arguments[index]
        is_same = len(argument.returned_as) == 1 and bool(argument.equivalent_to)
        aliases = tuple(Alias(call.results[result], is_same, is_same) for result in argument.returned_as)
        return Access(argument.read, argument.written, aliases)
