"""Which buffers are still needed at a point of a block."""

from collections.abc import Collection, Iterable

from xdsl.ir import SSAValue

from irlens.passes.deallocation.aliases import Aliases


class Liveness:
    """The roots that a block still has a use for, as its ops go by."""

    def __init__(self, aliases: Aliases, live: set[SSAValue], owners: Collection[SSAValue]) -> None:
        self._aliases, self._live, self._owners = aliases, live, owners
        self._views = live - aliases.fresh
        self._idle = [root for root in owners if root not in live]  # owners that only views keep alive
        self._is_changed = True

    def begin(self, roots: list[SSAValue], owners: Collection[SSAValue]) -> None:
        self._live.update(roots)
        self._views.update(root for root in roots if root not in self._aliases.fresh)
        self._idle += (root for root in owners if root not in self._live)
        self._is_changed |= bool(owners)

    def end(self, roots: Iterable[SSAValue]) -> None:
        for root in roots:
            self._live.discard(root)
            self._views.discard(root)
            self._idle.append(root)
            self._is_changed = True

    def shared(self) -> int:
        return self._aliases.shared_by(self._views)

    def needs(self, owner: SSAValue, shared: int) -> bool:
        return owner in self._live or bool(self._aliases.sites_of(owner) & shared)

    def unneeded(self) -> list[SSAValue]:
        if not self._is_changed or not self._idle:
            return []
        shared, idle = self.shared(), [root for root in self._idle if root in self._owners]
        self._idle, self._is_changed = [root for root in idle if self.needs(root, shared)], False
        return [root for root in idle if not self.needs(root, shared)]
