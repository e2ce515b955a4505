"""Simulates each step on the same sets of inputs, and finds the passes that change a result."""

from irlens.passes.inquiry.check.outcome import Setup
from irlens.passes.inquiry.check.steps import check_steps

__all__ = ["Setup", "check_steps"]
