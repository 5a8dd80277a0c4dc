"""Notebook 40, run in this process: a kernel would double a report's time, and IPython's shell is global."""

import ast
import json
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

from ..study.paths import NOTEBOOKS

NOTEBOOK = NOTEBOOKS / "40_your_own_data.ipynb"


def run_notebook(
    parameters: Mapping[str, Any], announce: Callable[[str], None]
) -> tuple[str, dict[str, Any]]:
    """The executed notebook as JSON, without the cells that only teach, and its variables.

    The comment on a cell's first line is announced before the cell runs.
    """
    notebook = json.loads(NOTEBOOK.read_text("utf-8"))
    notebook["cells"] = [
        cell for cell in notebook["cells"] if "lesson" not in cell["metadata"].get("tags", [])
    ]
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    code[0]["source"] += [
        "\n\n# Given to the command",
        *(f"\n{name} = {value!r}" for name, value in parameters.items()),
    ]
    variables: dict[str, Any] = {}
    for count, cell in enumerate(code, 1):
        source = "".join(cell["source"])
        if source.startswith("# "):
            announce(source.splitlines()[0].removeprefix("# "))
        cell["execution_count"] = count
        cell["outputs"] = _run_cell(source, variables, count)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n", variables


def _run_cell(source: str, variables: dict[str, Any], count: int) -> list[dict[str, Any]]:
    """What the cell prints, and its last value."""
    tree = ast.parse(source)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    with redirect_stdout(StringIO()) as printed:
        exec(compile(tree, NOTEBOOK.name, "exec"), variables)
        value = eval(ast.unparse(last), variables) if last else None
    outputs: list[dict[str, Any]] = []
    if text := printed.getvalue():
        outputs.append({"output_type": "stream", "name": "stdout", "text": text})
    if value is not None:
        data = value._repr_mimebundle_()
        outputs.append(
            {"output_type": "execute_result", "execution_count": count, "data": data, "metadata": {}}
        )
    return outputs
