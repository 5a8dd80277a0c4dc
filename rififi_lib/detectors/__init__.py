"""Other libraries' detectors under our conventions, and ours under theirs."""

from .fitted import FittedDetector

__all__ = ["FittedDetector"]
