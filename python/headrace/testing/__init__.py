"""Test processors and flows on the real engine."""

from headrace.testing._runner import Runner

__all__ = ["Runner"]
