"""tt-mlir's pipeline from TTIR to TTNN, as far as irlens has its passes."""

from irlens.core.records.steps import PassSpec

_OPTIONS = {
    "ttcore-register-device": ("system-desc-path", "mock-system-desc-arch"),
    "ttir-layout": ("memory", "grid"),
    "convert-ttir-to-ttnn": (),
    "ttnn-fold-layouts": (),
    "ttnn-decompose-layouts": ("rules",),
    "ttnn-deallocate": (),
}


def backend_pipeline(spec: PassSpec) -> tuple[PassSpec, ...]:
    """Other options steer passes that irlens lacks, such as the optimizer, and are dropped."""
    return tuple(
        PassSpec(name, tuple(option for option in spec.options if option[0] in known))
        for name, known in _OPTIONS.items()
    )
