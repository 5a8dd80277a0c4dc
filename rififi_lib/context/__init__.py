"""`ContextualDetector`: unusual rows and their reasons."""

from .detector import ContextualDetector

__all__ = ["ContextualDetector"]
