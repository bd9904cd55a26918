"""What a log leaves open, gathered into one message with the options that would settle all of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from formulasheet.errors import Problem, SheetError


@dataclass(frozen=True)
class Question:
    """A problem that one option settles. The `answer` is a guess from the numbers, or else a placeholder."""

    problem: Problem
    option: str
    answer: str
    is_guess: bool = True


class OpenQuestions(SheetError):
    """Every question about a log. `answers` has a value for each option that a second run should be given."""

    answers: dict[str, str]
    placeholders: tuple[str, ...]
    has_guesses: bool

    @classmethod
    def about(cls, file: str, questions: Sequence[Question], taken: Iterable[tuple[str, str]]) -> SheetError:
        """`taken` are the choices that needed no question, and that an answer must not reopen."""
        error = cls(questions[0].problem.cause)
        error.problems = tuple(question.problem.at(file) for question in questions)
        error.answers = dict(taken) | {question.option: question.answer for question in questions}
        error.placeholders = tuple(question.answer for question in questions if not question.is_guess)
        error.has_guesses = any(question.is_guess for question in questions)
        return error
