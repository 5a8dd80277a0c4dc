"""What the readers of files hand on."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Note(NamedTuple):
    """A sentence on how a file was read."""

    text: str
    doubtful: bool = False  # whether the user should check it


class Grid(NamedTuple):
    """The rows of a file that are not empty, titles and all."""

    cells: pd.DataFrame
    lines: np.ndarray  # (n_rows,) where each starts, counted from 1
    widths: np.ndarray  # (n_rows,) the fields that each has, empty ones included
