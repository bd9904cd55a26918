"""Verifying the formulas of a sheet. Workers gather evidence ahead while this process judges in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from formulasheet.errors import Failure
from formulasheet.evidence.gathering import Gatherer, Pending
from formulasheet.judge.results import FormulaResult
from formulasheet.judge.sweeps import judge_sweep
from formulasheet.judge.trial import Trial, failed_trial, try_evidence
from formulasheet.judge.verdict import unit_errors, verdict
from formulasheet.points import Evidence
from formulasheet.records.formula import Check, Consequence, Formula, Sheet, SpecialCase
from formulasheet.running.cache import Cache
from formulasheet.running.fingerprints import digest, environment_digest, installed_versions
from formulasheet.running.outputs import Outputs
from formulasheet.running.pool import Workers, available_cores
from formulasheet.running.process import Progress
from formulasheet.verification.options import Options, select
from formulasheet.verification.results import Results, commit_of, reported_versions

CACHE_FOLDER = "build/cache/evidence"


def verify(
    sheet: Sheet,
    options: Options | None = None,
    on_result: Callable[[FormulaResult], None] = lambda result: None,
    on_start: Callable[[Formula, int, int], None] = lambda formula, done, total: None,
) -> Results:
    """Judge the selected formulas, and report each as it is done. Nothing but the cache is written."""
    options = options or Options()
    formulas = select(sheet, options)
    versions = installed_versions()
    cache = Cache(sheet.root / CACHE_FOLDER, read=options.cache)
    reported = []
    with Workers(options.jobs or available_cores()) as workers:
        run = _Run(sheet, options.seed, environment_digest(versions), cache, workers)
        started = [run.start(f) for f in formulas]
        for done, formula in enumerate(formulas):
            on_start(formula, done, len(formulas))
            result = run.finish(started.pop(0))
            if formula.id in options.ids or not options.ids:
                reported.append(result)
                on_result(result)
    if options.is_whole:
        cache.drop_old()
    place = {id_: index for index, id_ in enumerate(sheet.formulas)}
    return Results(
        environment=reported_versions(versions, formulas),
        seed=options.seed,
        commit=commit_of(sheet.root),
        settings=dict(options.settings),
        formulas=sorted(reported, key=lambda result: place[result.id]),
    )


@dataclass(frozen=True)
class _Started:
    """A check that is a proof has no evidence to wait for."""

    formula: Formula
    checks: Sequence[Pending | None]
    sweeps: Sequence[Pending | None]


class _Run:
    def __init__(self, sheet: Sheet, seed: int, environment: str, cache: Cache, workers: Workers) -> None:
        self.sheet = sheet
        self.environment = environment
        self.cache = cache
        self.workers = workers
        self.gatherer = Gatherer(sheet.root, seed, Outputs(sheet.root, environment, cache), workers)
        self.results: dict[str, FormulaResult] = {}

    def start(self, formula: Formula) -> _Started:
        def gather(check: Check) -> Pending | None:
            if isinstance(check.method, SpecialCase | Consequence):
                return None
            return self.gatherer.start(formula.id, formula.symbols, check.method, check.timeout)

        return _Started(formula, list(map(gather, formula.checks)), [gather(s.check) for s in formula.sweeps])

    def finish(self, started: _Started) -> FormulaResult:
        """The verdict. It is a pure function of the record, the evidence and the premises, so it is cached too."""
        formula = started.formula
        checks, sweeps = (
            [pending and pending() for pending in part] for part in (started.checks, started.sweeps)
        )
        premises = [(self.sheet[id_].document.text, self.results[id_].status) for id_ in formula.premises]
        evidence = [found.digest if isinstance(found, Evidence) else found for found in (*checks, *sweeps)]
        key = digest("verdict", self.environment, formula.file, formula.document.text, evidence, premises)
        stored = self.cache.get(key)
        if stored:
            result = FormulaResult.model_validate_json(stored)
        else:
            result = self._judge(formula, checks, sweeps)
            if not any(check.error for check in result.checks):
                self.cache.put(key, result.model_dump_json().encode())
        reused = [
            found.cached if isinstance(found, Evidence) else found is None and bool(stored)
            for found in checks
        ]
        marked = [
            check.model_copy(update={"cached": was}) for check, was in zip(result.checks, reused, strict=True)
        ]
        self.results[formula.id] = result.model_copy(update={"checks": marked})
        return self.results[formula.id]

    def _judge(
        self,
        formula: Formula,
        checks: Sequence[Evidence | Failure | None],
        sweeps: Sequence[Evidence | Failure | None],
    ) -> FormulaResult:
        trials = [
            self._prove(formula, check) if found is None else try_evidence(formula, check, found)
            for check, found in zip(formula.checks, checks, strict=True)
        ]
        curves = [
            judge_sweep(formula, s, found) for s, found in zip(formula.sweeps, sweeps, strict=True) if found
        ]
        return verdict(formula, trials, curves)

    def _prove(self, formula: Formula, check: Check) -> Trial:
        """A consequence is only as sure as its premises: it earns the mark only if they all have it."""
        if unit_errors(formula):
            return failed_trial(check, Failure("was not tried, as the units disagree"))
        ids = check.method.premises if isinstance(check.method, Consequence) else ()
        if failed := [id_ for id_ in ids if self.results[id_].status == "failed"]:
            return failed_trial(check, Failure(f"rests on {', '.join(failed)}, which failed"))
        premises = [self.sheet[id_] for id_ in ids]
        trial = self.workers.submit(
            _prove_in_worker, formula, check, premises, timeout=check.timeout
        ).result()
        if isinstance(trial, Failure):
            return failed_trial(check, trial)
        if unsure := [id_ for id_ in ids if self.results[id_].status != "checked"]:
            notice = f"'{check.title}' catches no planted errors until {', '.join(unsure)} is checked"
            return replace(trial, counts=False, notices=(*trial.notices, notice))
        return trial


def _prove_in_worker(progress: Progress, formula: Formula, check: Check, premises: list[Formula]) -> Trial:
    from formulasheet.judge.proofs import prove

    progress.at("the proof", {})
    return prove(formula, check, premises)
