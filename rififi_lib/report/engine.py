"""A papermill engine that runs the cells in this process, because a kernel would double a report's time."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import matplotlib
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat.v4 import new_output
from papermill.engines import Engine, papermill_engines
from traitlets.config import Config

IN_PROCESS = "in-process"
TABLE_OPTIONS = ["display.max_rows", "display.max_columns", "display.width", "display.max_colwidth"]


class InProcessEngine(Engine):
    """Keeps what cells print and display, but not their last value. A cell's error is raised as it is."""

    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, *_: Any, **__: Any) -> None:
        variables: dict[str, Any] = {}
        count = 0
        with _as_in_a_kernel():
            for index, cell in enumerate(nb_man.nb.cells):
                nb_man.cell_start(cell, index)
                if cell.cell_type == "code":
                    count += 1
                    cell.execution_count = count
                    cell.outputs = _run(cell.source, variables)
                nb_man.cell_complete(cell, index)


@contextmanager
def _as_in_a_kernel() -> Iterator[None]:
    """A shell to display with, and no windows. Afterwards, the settings that cells change are as before."""
    with ExitStack() as undo:
        undo.enter_context(patch.dict(os.environ))
        undo.enter_context(warnings.catch_warnings())
        undo.enter_context(matplotlib.rc_context())
        undo.enter_context(pd.option_context({name: pd.get_option(name) for name in TABLE_OPTIONS}))
        undo.callback(matplotlib.use, matplotlib.get_backend())
        matplotlib.use("agg")
        if not InteractiveShell.initialized():
            os.environ.pop("VIRTUAL_ENV", None)  # or IPython would prefer that environment's packages
            shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
            undo.callback(InteractiveShell.clear_instance)
            undo.callback(shell.cleanup)
        yield


def _run(code: str, variables: dict[str, Any]) -> list[Any]:
    with capture_output() as captured:
        exec(code, variables)
    streams = {"stdout": captured.stdout, "stderr": captured.stderr}
    printed = [new_output("stream", name=name, text=text) for name, text in streams.items() if text]
    return printed + [new_output("display_data", each.data) for each in captured.outputs]


papermill_engines.register(IN_PROCESS, InProcessEngine)
