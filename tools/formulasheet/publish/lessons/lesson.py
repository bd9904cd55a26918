"""One page of `site/`, with its directives carried out."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePosixPath

from markdown_it.token import Token
from markupsafe import Markup

from formulasheet.errors import Problem, SheetError, noting, suggest
from formulasheet.judge.results import FormulaResult
from formulasheet.markup.markdown import take_title
from formulasheet.publish.lessons.blocks import budget_table, plot_figure, worked_steps
from formulasheet.publish.lessons.citations import Citations
from formulasheet.publish.lessons.directives import Directive, line_of, read_digits, read_page
from formulasheet.publish.lessons.values import Values
from formulasheet.publish.page import Page
from formulasheet.publish.pages.formula import formula_entry
from formulasheet.publish.prose import ID_LIKE, becomes_a_link, has_math, rendered
from formulasheet.publish.templating import render
from formulasheet.records.formula import Sheet


@dataclass(frozen=True)
class Hyperlink:
    """A link or an image's address. `page` is the path within site/ of the page that holds it."""

    address: str
    page: str
    line: int


@dataclass(frozen=True)
class Lesson:
    """A page of site/, with what its links can lead to and where they go."""

    page: Page
    anchors: tuple[str, ...]
    links: tuple[Hyperlink, ...]
    problems: tuple[Problem, ...]


class LessonReader:
    """Reads the page `name` of site/. `values` is None if its example failed, which is reported elsewhere."""

    def __init__(
        self, sheet: Sheet, results: Mapping[str, FormulaResult], name: str, values: Values | None
    ) -> None:
        self.sheet, self.results, self.name, self.values = sheet, results, name, values
        self.top = "../" * len(PurePosixPath(name).parts)
        published = (id_ for id_, formula in sheet.formulas.items() if not formula.is_draft)
        self.id_shapes = {_shape(id_) for id_ in published if re.search(r"[A-Za-z].*\d", id_)}
        self.every_id = {*sheet.formulas, *sheet.unpublished, *(draft.id for draft in sheet.faulty_drafts)}
        self.citations = Citations(sheet, self.top)
        self.uses: list[str] = []
        self.links: list[Hyperlink] = []
        self.problems: list[Problem] = []
        self.warned: set[str] = set()
        self.heading: Token | None = None

    def read(self, text: str) -> Lesson:
        tokens = read_page(text, self.sheet.macros)
        blocks = [block.meta["directive"] for block in tokens if block.type == "directive"]
        self.warned = {each.subject for each in blocks if each.name in ("step", "budget")}
        every_block = list(tokens)
        self.heading = take_title(tokens)
        for block in every_block:
            if block.type == "directive":
                with self.at(line_of(block)):
                    block.type = "html_block"
                    block.content = f"{self.block(block.meta['directive'])}\n"
            for part in block.children or ():
                self.inline(block, part)
        title = (self.heading and _plain(self.heading)) or PurePosixPath(self.name).stem
        opening = next((after for token, after in pairwise(tokens) if token.tag == "p"), None)
        summary = _plain(opening) if opening else ""
        body = rendered(tokens, self.results, self.top, headings=True) + self.citations.listed()
        if has_math(tokens) and any(each.name in ("formula", "step") for each in blocks):
            body = render("lesson-untested.html") + body
        uses = tuple(id_ for id_ in dict.fromkeys(self.uses) if id_ in self.results)
        page = Page(f"lessons/{self.name}", title, body, uses, summary, cites=self.citations.places)
        headings = (str(token.attrs["id"]) for token in tokens if "id" in token.attrs)
        return Lesson(page, (*headings, *self.citations.anchors), tuple(self.links), tuple(self.problems))

    def at(self, line: int) -> AbstractContextManager[None]:
        return noting(self.problems, f"site/{self.name}", line)

    def block(self, directive: Directive) -> Markup:
        if directive.name == "formula":
            return self.entry(directive.subject)
        digits = read_digits(directive.arguments.get("digits"))
        if self.values is None:
            return Markup()
        if directive.name == "plot":
            return plot_figure(self.values.plot(directive.subject))
        result = self.values.result(directive.subject)
        formula = self.sheet[result.formula]
        self.uses.append(formula.id)
        if directive.name == "budget":
            return budget_table(formula, result)
        return worked_steps(formula, result, directive.arguments.get("unit"), digits, self.top)

    def entry(self, id_: str) -> Markup:
        formula = self.sheet[id_]
        self.uses.append(id_)
        if id_ not in self.results:  # A preview of a partial run.
            return Markup()
        marks = [self.citations.mark(each, id_) for each in formula.sources]
        # The entry is shown without its own sources, as the page's numbered citations stand for them.
        entry = formula_entry(self.sheet, replace(formula, sources=()), self.results[id_], self.top)
        return render("lesson-entry.html", entry=entry, citations=marks)

    def inline(self, block: Token, part: Token, in_image: bool = False) -> None:
        if part.type == "directive":
            part.type = "text"
            with self.at(line_of(block, None if in_image else part)):
                if "error" in part.meta:
                    raise part.meta["error"]
                self.carry_out(part.meta["directive"], part, in_image, anchored=block is not self.heading)
        elif part.type == "text_special":
            part.type = "text"
        elif part.type == "text":
            self.find_ids(block, part.content)
        elif part.type in ("link_open", "image"):
            address = str(part.attrs["src" if part.type == "image" else "href"])
            if address in self.sheet.formulas:
                self.uses.append(address)
            else:
                self.links.append(Hyperlink(address, self.name, line_of(block, None if in_image else part)))
            for inner in part.children or ():
                self.inline(block, inner, in_image=True)

    def carry_out(self, directive: Directive, token: Token, as_plain_text: bool, anchored: bool) -> None:
        """Make the token what the directive shows. If `anchored`, a link can lead to it."""
        if directive.name == "value":
            token.meta["plain"] = self.value(directive)
            html = Markup('<span class="fs-value">{}</span>').format(token.meta["plain"])
            html += self.breaches(directive.subject)
        else:
            show = self.citations.mark if directive.name == "cite" else self.citations.in_full
            html = show(self.citations.read(directive.arguments), anchored=anchored and not as_plain_text)
        token.type = "text" if as_plain_text else "html_inline"
        token.content = html.striptags() if as_plain_text else str(html)

    def value(self, directive: Directive) -> str:
        digits = read_digits(directive.arguments.get("digits"))
        if self.values is None:
            return ""
        return self.values.text(directive.subject, directive.arguments.get("unit"), digits)

    def breaches(self, name: str) -> Markup:
        """Says once that a value lies outside what its record claims, unless a step or a budget says so."""
        found = self.values.breaches(name) if self.values and name not in self.warned else ()
        self.warned.add(name)
        if not found:
            return Markup()
        return Markup(' <span class="fs-small">(<b>Warning:</b> {})</span>').format("; ".join(found))

    def find_ids(self, block: Token, text: str) -> None:
        """Note the IDs in a text as used. Report each word that is built like them, but is none."""
        for word in ID_LIKE.findall(text):
            if becomes_a_link(word, self.sheet.formulas):
                self.uses.append(word)
            elif _shape(word) in self.id_shapes and word not in self.every_id:
                with self.at(line_of(block, text=word)):
                    guess = suggest(word, self.sheet.formulas, "Use the id of a record.")
                    remedy = f"{guess} If it is no ID, write `{word}`"
                    raise SheetError(f"no formula has the ID '{word}'", remedy)


def _shape(word: str) -> str:
    """How a word is built: 'A0.0' for 'A12.03'."""
    return re.sub(r"\d+", "0", word)


def _plain(inline: Token) -> str:
    """A heading or a paragraph as plain text."""

    def text_of(part: Token) -> str:
        if part.type in ("text", "code_inline"):
            return part.content
        if part.type.endswith("break"):
            return " "
        return str(part.meta.get("plain") or part.meta.get("latex") or "")

    return " ".join("".join(map(text_of, inline.children or ())).split())
