"""The points around which a function is checked: its examples, and points beside its formula's switches."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from formulasheet.drafting.library.examples import example_calls
from formulasheet.drafting.library.subject import Subject, WorkingPoint, is_list, is_number
from formulasheet.evidence.arguments import is_word
from formulasheet.quantities.formatting import to_at_most

_MOST_EXAMPLES = 6
#: For a function with no example: the first value, and the step to each next. They are not round, so no error hides.
_MADE_UP = ((1.3, 0.47), (0.31, 0.047), (470.0, -31.0))
_COUNTS = re.compile(r"[nkNij]|n_?[a-z]+s|n(um)?_\w+|count|order|degree")
_BESIDE = 0.05  # The samples around such a point then reach both sides of the switch.


def working_points(subject: Subject, docstring: str, name: str) -> list[WorkingPoint]:
    """One for each example that a check can repeat; with none, some that are made up."""
    points: list[WorkingPoint] = []
    for call in example_calls(docstring, name):
        passed = dict(zip(subject.parameters, call.arguments, strict=False)) | call.keywords
        # A function of scalars may be shown with arrays.
        single = {key: value[-1] if is_list(value) else value for key, value in passed.items()}
        point = _point(subject, passed, "its example") or _point(subject, single, "its example")
        if point and point not in points:
            points.append(point)
    return points[:_MOST_EXAMPLES] or list(_made_up(subject))


def beside_switch(
    subject: Subject, point: WorkingPoint, parameter: str, switch: float
) -> WorkingPoint | None:
    """The point with one parameter moved just past the value at which the formula changes."""
    value = point.arguments[parameter]
    step = 1 if parameter in point.whole else _BESIDE * abs(switch) or abs(value) or 1
    moved = switch - step if value > switch else switch + step
    moved = round(moved) if parameter in point.whole else float(to_at_most(moved, 4))
    results = subject.moved(point, {parameter: moved})
    passed = tuple(dict.fromkeys((*point.passed, parameter)))
    arguments = {**point.arguments, parameter: moved}
    return (
        replace(point, arguments=arguments, passed=passed, results=results, source="a switch")
        if results
        else None
    )


def _made_up(subject: Subject) -> Iterator[WorkingPoint]:
    required = [name for name, each in subject.parameters.items() if each.default is each.empty]
    for first, step in _MADE_UP if required else _MADE_UP[:1]:
        values = {
            name: 3 + place if _is_stated_whole(subject, name) else float(to_at_most(first + step * place, 3))
            for place, name in enumerate(required)
        }
        if point := _point(subject, values, "a made-up point"):
            yield point


def _point(
    subject: Subject, given: Mapping[str, Any], source: Literal["its example", "a made-up point"]
) -> WorkingPoint | None:
    defaults = {
        name: each.default for name, each in subject.parameters.items() if each.default is not each.empty
    }
    passed = {
        name: value for name, value in given.items() if value is not None or defaults.get(name, 0) is not None
    }
    if not passed.keys() <= subject.parameters.keys() or not all(map(_can_be_passed, passed.values())):
        return None
    if not (results := subject.results_at(passed)):
        return None
    arguments = defaults | passed

    def is_whole(name: str) -> bool:
        is_count = _is_stated_whole(subject, name) or _COUNTS.fullmatch(name)
        return bool(is_count or not subject.results_at({**passed, name: float(arguments[name])}))

    whole = frozenset(
        name
        for name, value in arguments.items()
        if type(value) is int and is_number(value) and is_whole(name)
    )
    return WorkingPoint(arguments, tuple(passed), results, whole, source)


def _is_stated_whole(subject: Subject, name: str) -> bool:
    described = subject.description.parameters.get(name)
    return subject.parameters[name].annotation in (int, "int") or bool(described and described.is_whole)


def _can_be_passed(value: Any) -> bool:
    """Whether a `call` check has a way to write it."""
    if isinstance(value, list):
        return all(map(_can_be_passed, value))
    return is_number(value) or isinstance(value, bool) or (isinstance(value, str) and is_word(value))
