"""Every notebook's solutions and their numbers; the teaching notebooks' checks, slides and alt text."""

import re

import nbformat
import papermill
import pytest
from nbformat.v4 import new_code_cell

from rififi_lib.study import notebooks
from rififi_lib.study.course.copies import student_copy
from rififi_lib.study.course.exercises import LESSONS, exercises

every_lesson = pytest.mark.parametrize("path", notebooks.find(LESSONS), ids=lambda path: path.stem)

CODE = re.compile(r"```python\n(.*?)```", re.DOTALL)
NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
THOUSANDS = re.compile(r"(?<=\d)[,_](?=\d{3})")
# Code, formulas, links, and the numbers of things.
NO_RESULT = re.compile(
    r"`.*?`|\$.*?\$|\[.*?\]\(.*?\)|(?:table|fig\.|step|exercise|notebook)\s+\d+", re.I | re.DOTALL
)


def unsupported_numbers(prose, evidence):
    """The numbers in `prose` to which no number in `evidence` rounds, as it stands or as a percentage."""
    known = [float(number) for number in NUMBER.findall(THOUSANDS.sub("", evidence))]
    text = THOUSANDS.sub("", NO_RESULT.sub("", prose))
    unsupported = []
    for quoted, percent in re.findall(f"({NUMBER.pattern})(%?)", text):
        decimals = len(quoted.partition(".")[2])
        candidates = known + [100 * number for number in known if percent]
        if quoted not in {f"{number:.{decimals}f}" for number in candidates}:
            unsupported.append(quoted)
    return unsupported


def shown(cell):
    return "\n".join(output.get("text") or output.data["text/plain"] for output in cell.outputs)


def attempts(exercise, check):
    """Cells that try the solution and each mistake, and then forget them: a student may skip an exercise."""
    yield new_code_cell("before = dict(globals())")
    codes = {"solution": exercise.solution.code}
    for i, mistake in enumerate(exercise.mistakes):
        codes[f"mistake-{i}"] = f"{mistake.code}\n{exercise.answer}"
    for name, code in codes.items():
        yield new_code_cell(code, id=f"{exercise.number}-{name}")
        yield new_code_cell(check.source, id=f"{exercise.number}-{name}-check")
    yield new_code_cell("for added in globals().keys() - before.keys(): del globals()[added]")


def test_a_number_that_the_code_does_not_give_is_found():
    prose = "It finds 14 of 1,200, or 16%, with an AUC of 0.83 and not 0.85 (Table 8, `k=7`)."
    assert unsupported_numbers(prose, "14 1200 0.163 np.float64(0.8341)") == ["0.85"]


@every_lesson
def test_checks_pass_only_the_solution_and_its_numbers_are_true(path, tmp_path, monkeypatch):
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path))
    tasks = exercises(nbformat.read(path, 4))
    assert [task.number for task in tasks] == list(range(1, max(len(tasks), 2) + 1))
    copy = student_copy(path)
    for task in tasks:
        place = [cell.id for cell in copy.cells].index(f"check-{task.number}")
        copy.cells[place + 1 : place + 1] = attempts(task, copy.cells[place])
    nbformat.write(copy, tmp_path / path.name)
    worked = papermill.execute_notebook(tmp_path / path.name, None, cwd=tmp_path, progress_bar=False)
    output = {cell.id: shown(cell) for cell in worked.cells if cell.cell_type == "code"}

    for task in tasks:
        assert re.fullmatch(r"\*\*No answer yet.*", output[f"check-{task.number}"])
        assert "**Right.**" in output[f"{task.number}-solution-check"]
        evidence = f"{task.question} {task.solution.code} {output[f'{task.number}-solution']}"
        assert unsupported_numbers(f"{task.solution.prose} {task.hint}", evidence) == [], output[
            f"{task.number}-solution"
        ]
        assert task.mistakes
        for i, mistake in enumerate(task.mistakes):
            assert f"Not yet.** {mistake.prose}" in output[f"{task.number}-mistake-{i}-check"]
            own_evidence = f"{mistake.code} {output[f'{task.number}-mistake-{i}']}"
            assert unsupported_numbers(mistake.prose, f"{evidence} {own_evidence}") == []


@pytest.mark.parametrize(
    "path", sorted(set(notebooks.find([])) - set(notebooks.find(LESSONS))), ids=lambda path: path.stem
)
def test_other_notebooks_solutions_run_and_their_numbers_are_true(path, tmp_path, monkeypatch):
    monkeypatch.setenv("RIFIFI_DATA", str(tmp_path))
    notebook = nbformat.read(path, 4)
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    tasks = [task for text in texts for task in re.findall(r"(?s)(.*?)<details>(.*?)</details>", text)]
    assert len(tasks) >= 2
    notebook.cells += [new_code_cell("\n".join(CODE.findall(solution))) for _, solution in tasks]
    nbformat.write(notebook, tmp_path / path.name)
    solved = notebooks.execute(tmp_path / path.name, tmp_path / "solved.ipynb", {})
    for (question, solution), cell in zip(tasks, solved.cells[-len(tasks) :], strict=True):
        evidence = f"{question} {cell.source} {shown(cell)}"
        assert unsupported_numbers(CODE.sub("", solution), evidence) == [], evidence


@every_lesson
def test_student_copy_gives_nothing_away(path):
    copy = student_copy(path)
    text = "\n".join(cell.source for cell in copy.cells)
    assert "<details>" not in text
    assert not any(cell.get("outputs") for cell in copy.cells)
    for task in exercises(nbformat.read(path, 4)):
        assert task.solution.code not in text
        assert [cell.source for cell in copy.cells if cell.id == f"answer-{task.number}"] == [""]


@every_lesson
def test_every_figure_has_alt_text_and_every_cell_a_slide_type(path):
    cells = nbformat.read(path, 4).cells
    pictures = [
        out for cell in cells for out in cell.get("outputs", []) if "image/png" in out.get("data", {})
    ]
    assert pictures
    assert all(len(picture.metadata["image/png"]["alt"].split()) >= 8 for picture in pictures)
    assert all("slideshow" in cell.metadata for cell in cells)
    assert cells[0].metadata.slideshow.slide_type == "slide"
