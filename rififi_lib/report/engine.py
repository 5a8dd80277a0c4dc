"""A papermill engine that runs the cells in this process, because a kernel would double a report's time."""

import os
from typing import Any

import matplotlib
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat.v4 import new_output
from papermill.engines import Engine, papermill_engines
from traitlets.config import Config

IN_PROCESS = "in-process"


class InProcessEngine(Engine):
    """Keeps what cells print and display, but not their last value. A cell's error is raised as it is."""

    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, *_: Any, **__: Any) -> None:
        # With this set, IPython would prefer another activated environment's packages.
        os.environ.pop("VIRTUAL_ENV", None)
        InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        matplotlib.use("agg")
        variables, count = dict[str, Any](), 0
        for index, cell in enumerate(nb_man.nb.cells):
            nb_man.cell_start(cell, index)
            if cell.cell_type == "code":
                cell.execution_count = count = count + 1
                cell.outputs = _run(cell.source, variables)
            nb_man.cell_complete(cell, index)


def _run(code: str, variables: dict[str, Any]) -> list[Any]:
    with capture_output() as captured:
        exec(code, variables)
    streams = {"stdout": captured.stdout, "stderr": captured.stderr}
    printed = [new_output("stream", name=name, text=text) for name, text in streams.items() if text]
    return printed + [new_output("display_data", each.data) for each in captured.outputs]


papermill_engines.register(IN_PROCESS, InProcessEngine)
