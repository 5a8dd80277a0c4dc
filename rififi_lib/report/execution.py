"""Running a notebook in this process, because starting and stopping a kernel takes longer than a report.

The notebook stays plain JSON: importing nbformat, which compiles its validators, can take a second.
"""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from tqdm import tqdm
from traitlets.config import Config

Json = dict[str, Any]


def execute(source: Path, parameters: Mapping[str, Any]) -> Json:
    """The notebook with its parameters, as papermill would inject them, and with what its cells display."""
    notebook = json.loads(source.read_bytes())
    cells = notebook["cells"]
    place = next(place for place, cell in enumerate(cells) if "parameters" in tags(cell))
    lines = ["# Parameters\n", *(f"{name} = {value!r}\n" for name, value in parameters.items())]
    injected = {"id": "injected", "metadata": {"tags": ["injected-parameters"]}, "source": lines}
    cells.insert(place + 1, cells[place] | injected)
    os.environ.pop("VIRTUAL_ENV", None)  # or IPython would prefer another activated environment's packages
    InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    matplotlib.use("agg")
    variables = {"nan": math.nan, "inf": math.inf}  # as repr writes them
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    for count, cell in enumerate(tqdm(code, unit="cell", leave=False, disable=None), 1):
        cell.update(execution_count=count, outputs=_run("".join(cell["source"]), variables))
    return notebook


def tags(cell: Json) -> list[str]:
    return cell["metadata"].get("tags", [])


def _run(code: str, variables: Json) -> list[Json]:
    with capture_output() as captured:
        exec(code, variables)
    streams = {"stdout": captured.stdout, "stderr": captured.stderr}
    return [
        *({"output_type": "stream", "name": name, "text": text} for name, text in streams.items() if text),
        *({"output_type": "display_data", "data": each.data, "metadata": {}} for each in captured.outputs),
    ]
