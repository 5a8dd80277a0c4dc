"""Where pickles of formats 1 and 2 look for these classes."""

from rififi_lib.context.references import References, Units

__all__ = ["References", "Units"]
