"""Where pickles of formats 1 and 2 look for these classes."""

from rififi_lib.distances.scaling import Units
from rififi_lib.saving.context_formats_1_and_2 import EarlierReferences as References

__all__ = ["References", "Units"]
