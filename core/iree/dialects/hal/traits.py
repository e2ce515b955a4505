"""What the `hal` ops do."""

from irlens.core.reading.traits import PURE, Copy, Traits

TRAITS = {
    "allocator.allocate device.queue.alloca": Traits(storage="heap"),
    "command_buffer.copy_buffer device.queue.copy": Traits(copy=Copy.RANGE),
    "device.query devices.count devices.get executable.lookup": PURE,
}
