"""`check_answer`: say whether an answer to an exercise is right."""

from dataclasses import dataclass
from typing import Any, Literal

from IPython.display import display

from regbook.book.comparison import CROSS, TICK
from regbook.book.rendering import BLUE, GREEN, RED, with_rule
from regbook.common.commands import command
from regbook.common.text import plain_html
from regbook.exercises.conduct import Misconduct, returning
from regbook.exercises.problems import Problem, chapter_of, function_problems, problems

__all__ = ["check_answer"]

Status = Literal["right", "wrong", "not attempted"]
_LOOKS = {"right": (TICK, GREEN), "wrong": (CROSS, RED), "not attempted": ("○", BLUE)}


@dataclass(frozen=True, repr=False)
class Mark:
    """The verdict on one answer."""

    id: str
    status: Status
    words: str

    def __repr__(self) -> str:
        line = f"{_LOOKS[self.status][0]} Exercise {self.id}: {self.words}"
        if self.status != "wrong":
            return line
        solutions = command(f"fresh {self.id.removeprefix('M').partition('.')[0]} --solutions")
        return f"{line} Stuck? Open the hint, or get the solutions by running: {solutions}"

    def _repr_html_(self) -> str:
        return with_rule(plain_html(self), _LOOKS[self.status][1])


def check_answer(id: str, answer: Any) -> None:
    """Say whether your answer to an exercise is right, and name the likely slip if it is not.

    The answer is a value, or a function where the exercise asks for one, which is then tried on
    several inputs. The right answer is never shown. `...` means not attempted.

    >>> check_answer("2.1a", ...)
    ○ Exercise 2.1a: not attempted yet.
    """
    verdict = mark(id, answer)
    display(verdict, metadata={"regbook": {"exercise": id, "status": verdict.status}})


def mark(id: str, answer: Any) -> Mark:
    """Judge an answer."""
    chapter = chapter_of(id)
    if chapter is None or id not in problems(chapter):
        known = ", ".join(problems(chapter)) if chapter else 'text such as "2.1a"'
        raise ValueError(f"There is no check for exercise {id!r}. The ids are {known}.")
    if answer is ...:
        return Mark(id, "not attempted", "not attempted yet.")
    if id in function_problems(chapter):
        if not callable(answer):
            return Mark(id, "wrong", "pass the function itself, without calling it.")
        answer = returning(answer)
    return _try_out(id, problems(chapter)[id], answer)


def _try_out(id: str, problem: Problem, answer: Any) -> Mark:
    passed = 0
    try:
        for trial in problem(answer):
            if fault := trial.fault():
                verdict = "right as far as it goes" if trial.is_too_coarse() else "not right yet"
                return Mark(id, "wrong", f"{verdict}. {fault}")
            passed += 1
    except NotImplementedError:
        return Mark(id, "not attempted", "not attempted yet.")
    except Misconduct as error:
        return Mark(id, "wrong", f"not right yet. {error}")
    except OSError:  # A data set could not be loaded, which is no fault of the answer.
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
        return Mark(id, "wrong", f"not right yet. Trial {passed + 1} stopped with {reason}")
    return Mark(id, "right", "right." if passed == 1 else f"right, in {passed} trials.")
