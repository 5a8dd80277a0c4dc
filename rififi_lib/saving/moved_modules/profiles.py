"""Where pickles of formats 1 and 2 look for this class."""

from rififi_lib.context.group_profiles import Profiles

__all__ = ["Profiles"]
