"""Where the definitions of a TeX file hold: to the end of their group, and under a condition only in doubt."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from formulasheet.drafting.documents.findings import FindingsCollector
from formulasheet.markup.definition_reader import STANDARD
from formulasheet.markup.definitions import Macro

_THEOREMS = "theorem lemma corollary proposition definition example exercise problem remark law thm defn"
_IN_DOUBT = "is defined under a condition, which is not carried out"


@dataclass
class TexGroup:
    """A pair of braces or an environment. `owner` is the command whose argument it is, if any."""

    closer: str
    owner: str = ""
    outer_heading: str | None = None
    outer_macros: dict[str, Macro | None] = field(default_factory=dict)

    @property
    def is_branch(self) -> bool:
        """Whether it is an argument of a command such as \\ifthenelse or \\@ifpackageloaded."""
        return self.owner.lower().startswith((r"\if", r"\@if", r"\declareoption"))

    @property
    def keeps_definitions_in(self) -> bool:
        is_set_up = self.owner.startswith((r"\At", r"\mode")) or self.closer == r"\end{document}"
        return not self.is_branch and not is_set_up


class TexScopes:
    """The groups that are open, and how many conditions such as \\ifx."""

    def __init__(self, collector: FindingsCollector) -> None:
        self.conditions = 0
        self.theorems = set(_THEOREMS.split())  # The environments whose optional argument is a title.
        self._collector = collector
        self._groups: list[TexGroup] = []

    @contextmanager
    def of_another_file(self) -> Iterator[None]:
        """What that file leaves open does not bear on this one."""
        conditions, depth = self.conditions, len(self._groups)
        yield
        self.conditions = conditions
        del self._groups[depth:]

    def open(self, group: TexGroup) -> None:
        self._groups.append(group)

    def close(self, closer: str) -> str:
        """End the group that this closes, with any left open inside it, and give its owner."""
        reach = 1 if closer == "}" else 20
        if all(group.closer != closer for group in self._groups[-reach:]):
            return ""
        while True:
            group = self._groups.pop()
            for name, macro in group.outer_macros.items():
                self._collector.define(name, macro)
            if group.outer_heading is not None:
                self._collector.set_heading(group.outer_heading)
            if group.closer == closer:
                return group.owner

    def set_title(self, latex: str) -> None:
        """A heading that holds to the end of the innermost environment."""
        if self._groups and self._groups[-1].outer_heading is None:
            self._groups[-1].outer_heading = self._collector.heading
        self._collector.set_heading(latex)

    def define(self, name: str, macro: Macro, is_global: bool) -> None:
        """Under a condition, a new name is defined, since it could not be used otherwise. An old one is in doubt."""
        earlier = self._collector.macros.get(name)
        is_change = name in STANDARD if earlier is None else earlier != macro
        if is_change and (self.conditions or any(group.is_branch for group in self._groups)):
            macro = replace(macro, is_alias=False, refusal=_IN_DOUBT)
        scopes = [group for group in self._groups if group.keeps_definitions_in]
        if is_global:
            for group in scopes:
                group.outer_macros.pop(name, None)
        elif scopes:
            scopes[-1].outer_macros.setdefault(name, earlier)
        self._collector.define(name, macro)
