from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_markdown_cell

from rififi_lib.study import notebooks
from rififi_lib.study.course.checking import check, judge
from rififi_lib.study.course.copies import write_course
from rififi_lib.study.course.exercises import exercise_in, exercises
from rififi_lib.study.paths import ROOT


def exercise(solution):
    text = (
        f"**Exercise 1.** Why?\n<details><summary>Solution</summary>\n```python\n{solution}\n```\n</details>"
    )
    return exercise_in(new_markdown_cell(text))


@pytest.mark.parametrize(
    ("expected", "given", "right"),
    [
        ("2 / 3", 0.6667, True),
        ("2 / 3", 0.67, True),
        ("2 / 3", 0.66, False),
        ("2 / 3", 0.7, False),
        ("2 / 3", float("nan"), False),
        ("0.0", 1e-17, True),
        ("10_000", 10_001, False),
        ("14", np.float64(14), True),
        ("14", "14", False),
        ("14", None, False),
        ("14", ..., False),
        ("[1.0, 1.0]", 1.0, False),
        ("[1.0, 2.0]", pd.Series([1, 2], index=["a", "b"]), True),
        ("[1.0, 2.0]", [[1], [1, 2]], False),
        ("[1.0, 2.0]", [], False),
        ("'local'", "local", True),
        ("'local'", "global", False),
    ],
)
def test_an_answer_of_any_kind_gets_a_verdict(expected, given, right):
    assert bool(judge(exercise(f"answer = {expected}\nanswer"), {"answer": given})) is right


def test_a_check_neither_shows_the_solution_nor_leaves_it_behind(capsys):
    namespace = {"answer": [1, 2]}
    verdict = judge(exercise("answer = 41\nprint(answer)\nanswer"), namespace)
    assert str(verdict) == "✗ **Not yet.** Your answer is 2 numbers, not a number."
    assert namespace == {"answer": [1, 2]}
    assert capsys.readouterr().out == ""


def test_a_solution_must_end_with_its_answer():
    with pytest.raises(ValueError, match="must end with its answer"):
        judge(exercise("answer = 1"), {})


LESSONS_OWN = next(
    cell.source for cell in nbformat.read(notebooks.find(["05"])[0], 4).cells if "X = toy.X" in cell.source
)


@pytest.mark.parametrize(
    ("history", "X", "reply"),
    [
        ([LESSONS_OWN, "X = 3", "check('05', 1)"], 3, "replaced the lesson's `X`"),
        (["X = 3", LESSONS_OWN], np.eye(124, 2), "Between which two values"),
        ([LESSONS_OWN, "def f(): X = 1", "X = ("], np.eye(124, 2), "Between which two values"),
    ],
)
def test_only_a_student_who_replaces_the_data_is_told_so(history, X, reply, monkeypatch):
    shell = SimpleNamespace(user_ns={"np": np, "X": X, "chance": 0.5, "In": history})
    monkeypatch.setattr("rififi_lib.study.course.checking.get_ipython", lambda: shell)
    assert reply in str(check("05", 1))


def test_an_unknown_exercise_is_refused():
    with pytest.raises(ValueError, match="no exercise 9"):
        check("05", 9)


def test_the_example_for_authors_is_an_exercise():
    example = (ROOT / "docs" / "teaching.md").read_text("utf-8").split("````")[1].removeprefix("markdown")
    task = exercise_in(new_markdown_cell(example))
    lesson = {"np": np, "scores": np.array([0.5, 0.7, 0.8, 0.9])}
    assert judge(task, lesson | {"n_high": 3})
    assert "their share" in str(judge(task, lesson | {"n_high": 0.75}))


def test_the_course_stands_alone_and_keeps_a_students_work(tmp_path):
    files = write_course(tmp_path / "course")
    assert write_course(tmp_path / "course") == files
    for file in files:
        assert "](../" not in file.read_text("utf-8")
        assert "Next: Does" not in file.read_text("utf-8")
    notebook = nbformat.read(files[0], 4)
    nbformat.validate(notebook)
    assert exercises(notebook) == []
    notebook.cells[-1].source = "my work"
    nbformat.write(notebook, files[0])
    with pytest.raises(ValueError, match="may have answers"):
        write_course(tmp_path / "course")
    assert "my work" in files[0].read_text("utf-8")
