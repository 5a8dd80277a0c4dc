"""Reading an exercise from its Markdown cell, whose form docs/teaching.md describes."""

import ast
import re
from typing import Any, NamedTuple

LESSONS = ("05", "10", "20", "30", "34")

_EXERCISE = re.compile(
    r"(?P<question>\*\*Exercise (?P<number>\d+)\.\*\*.*?)"
    r"<details><summary>Solution</summary>(?P<folded>.*)</details>",
    re.DOTALL,
)
_CODE = re.compile(r"```py(?:thon)?\n(.*?)```", re.DOTALL)
_HINT = "**Hint.**"
_MISTAKE = "**A common mistake.**"


class Passage(NamedTuple):
    """A solution, or a mistake: its words, and its code."""

    prose: str
    code: str


class Exercise(NamedTuple):
    number: int
    question: str
    solution: Passage
    hint: str  # for a wrong answer that is none of the mistakes
    mistakes: list[Passage]

    @property
    def answer(self) -> str:
        """The expression that is judged: the one that ends the solution."""
        last = ast.parse(self.solution.code).body[-1]
        if not isinstance(last, ast.Expr):
            raise ValueError(f"The solution of exercise {self.number} must end with its answer.")
        return ast.unparse(last)


def exercise_in(cell: Any) -> Exercise | None:
    found = _EXERCISE.fullmatch(cell.source.strip())
    if found is None:
        return None
    solution, *mistakes = (
        Passage(_CODE.sub("", text).strip(), "\n".join(_CODE.findall(text)))
        for text in found["folded"].split(_MISTAKE)
    )
    explanation, _, hint = solution.prose.partition(_HINT)
    solution = Passage(explanation.strip(), solution.code)
    return Exercise(int(found["number"]), found["question"].strip(), solution, hint.strip(), mistakes)


def exercises(notebook: Any) -> list[Exercise]:
    return [exercise for cell in notebook.cells if (exercise := exercise_in(cell))]
