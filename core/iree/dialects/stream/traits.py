"""What the `stream` ops do."""

from irlens.core.reading.traits import Copy, Traits

TRAITS = {
    "resource.alloc resource.alloca async.alloca": Traits(storage="heap"),
    "tensor.clone async.clone async.copy async.update async.transfer cmd.copy": Traits(copy=Copy.RANGE),
}
