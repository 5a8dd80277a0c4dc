"""Judging a student's answer. The solution runs unseen on the same data, so a check holds for any seed."""

import ast
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from io import StringIO
from symtable import symtable
from typing import Any

import nbformat
import numpy as np
from IPython import get_ipython

from .. import notebooks
from ..page import assigned_names
from .exercises import Exercise, exercises

TOLERANCE = 1e-3  # relative, and for decimals only


@dataclass(frozen=True)
class Verdict:
    """True if the answer is right, so that a marker can `assert` it."""

    right: bool
    message: str

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return self.message

    def _repr_markdown_(self) -> str:
        return self.message


def check(lesson: str, number: int) -> Verdict:
    """Judge the running notebook's answer to an exercise."""
    (path,) = notebooks.find([lesson])
    notebook = nbformat.read(path, 4)
    by_number = {exercise.number: exercise for exercise in exercises(notebook)}
    if number not in by_number:
        raise ValueError(f"Notebook {lesson} has no exercise {number!r}. Choose from {list(by_number)}.")
    namespace = get_ipython().user_ns
    replaced = _replaced_inputs(by_number[number], notebook, history=namespace["In"])
    if not replaced:
        return judge(by_number[number], namespace)
    with suppress(Exception):  # on the student's variables, the solution may not even run
        if verdict := judge(by_number[number], namespace):
            return verdict
    advice = f"You replaced the lesson's `{min(replaced)}`. Rename yours, and run all cells again."
    return Verdict(False, f"✗ **Not yet.** {advice}")


def judge(exercise: Exercise, namespace: Mapping[str, Any]) -> Verdict:
    """Compare the answer in `namespace` with the solution's, and then with those of the common mistakes."""
    try:
        given = eval(exercise.answer, dict(namespace))
    except NameError as error:
        return Verdict(False, f"**No answer yet:** `{error.name}` is not defined. Run your cell first.")
    expected = _outcome(exercise, namespace)
    if _agree(given, expected):
        return Verdict(True, f"✓ **Right.** {exercise.solution.prose}")
    for mistake in exercise.mistakes:
        if _agree(given, _outcome(exercise, namespace, mistake.code)):
            return Verdict(False, f"✗ **Not yet.** {mistake.prose}")
    if _form(given) != _form(expected):
        return Verdict(False, f"✗ **Not yet.** Your answer is {_form(given)}, not {_form(expected)}.")
    return Verdict(False, f"✗ **Not yet.** {exercise.hint or 'The form is right, but not the value.'}")


def _outcome(exercise: Exercise, namespace: Mapping[str, Any], mistake: str = "") -> Any:
    """The solution's answer, or what a mistake makes of it. The student's variables stay as they are."""
    scratch = dict(namespace)
    with redirect_stdout(StringIO()):
        exec(f"{exercise.solution.code}\n{mistake}", scratch)
        return eval(exercise.answer, scratch)


def _form(value: Any) -> str:
    """What kind of thing an answer is, in words that do not give it away."""
    array = np.asarray(value, dtype=object)
    if all(isinstance(item, str) for item in array.flat):
        noun = "text"
    elif all(isinstance(item, int | float | np.number | np.bool) for item in array.flat):
        noun = "number"
    else:
        return f"of type {type(array.flat[0]).__name__}"
    return f"{' × '.join(map(str, array.shape))} {noun}s" if array.ndim else f"a {noun}"


def _agree(given: Any, expected: Any) -> bool:
    if _form(given) != _form(expected):
        return False
    if np.asarray(expected).dtype.kind == "f":
        accepted = [expected, np.round(expected, 3), np.round(expected, 2)]
        return any(np.allclose(np.asarray(given, dtype=float), each, rtol=TOLERANCE) for each in accepted)
    return np.array_equal(given, expected)


def _replaced_inputs(exercise: Exercise, notebook: Any, history: list[str]) -> set[str]:
    """The lesson's variables which the solution reads, and which a cell of the student's was last to set."""
    _parameters, *lesson = (cell.source.strip() for cell in notebook.cells if cell.cell_type == "code")
    inputs = _names_read(exercise.solution.code) & set().union(*map(_variables_set, lesson))
    last_set_by = {name: cell.strip() for cell in history for name in _variables_set(cell)}
    return {name for name in inputs & last_set_by.keys() if last_set_by[name] not in lesson}


def _names_read(code: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(code)))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    arguments = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return names - arguments - assigned_names(code)


def _variables_set(cell: str) -> set[str]:
    try:
        symbols = symtable(cell, "cell", "exec").get_symbols()
    except SyntaxError:  # such a cell did not run
        return set()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
