"""Verifying the formulas of a sheet. Workers gather evidence ahead while this process judges in order."""

import graphlib
import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import tomli

from formulasheet.errors import Failure, SheetError, legible, suggest
from formulasheet.evidence.function import read_settings
from formulasheet.evidence.landmarks import landmarks_of
from formulasheet.evidence.measurement import MeasuredRows
from formulasheet.evidence.methods import Experiment, Laboratory, Pending, Proof, Request
from formulasheet.interruption import give_way
from formulasheet.judge.inheritance import as_derived
from formulasheet.judge.measured.validation import try_measurement
from formulasheet.judge.results import Flaw, FormulaResult
from formulasheet.judge.sweeps import judge_sweep
from formulasheet.judge.trial import Trial, failed_trial, try_evidence
from formulasheet.judge.verdict import unit_errors, verdict
from formulasheet.points import Evidence
from formulasheet.records.formula import Check, FaultyDraft, Formula, Sheet
from formulasheet.running import watchlist
from formulasheet.running.cache import Cache, Outputs
from formulasheet.running.fingerprints import Environment, digest
from formulasheet.running.pool import Workers, available_cores
from formulasheet.running.process import IMPORT_SECONDS, Progress
from formulasheet.verification.commits import commit_of, date_of
from formulasheet.verification.freshness import bases_of
from formulasheet.verification.proofreading import Proofreader
from formulasheet.verification.results import DEFAULT_SEED, Results, UnusableDraft, reported_versions

CACHE_FOLDER = "build/cache/evidence"
#: The parts of the engine that only use verdicts, and so cannot change one.
_AFTER_THE_VERDICT = ("authoring/", "bibliography/", "calculate/", "cli/", "pendulum/", "publish/")


@dataclass(frozen=True)
class Options:
    """What to verify, and how. By default that is every formula, with a worker for each core.

    `settings` holds what was typed after --set.
    """

    ids: tuple[str, ...] = ()
    seed: int = DEFAULT_SEED
    jobs: int | None = None
    cache: bool = True
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        """Whether the run speaks for the sheet as it stands, and so may be published."""
        return not self.ids and not self.settings


def select(sheet: Sheet, options: Options) -> list[Formula]:
    """The formulas to verify, in the sheet's order, each after its premises, with the settings applied."""
    faulty = {draft.id for draft in sheet.faulty_drafts}
    wanted = {
        sheet[id_].id for id_ in options.ids or sheet.formulas if id_ in sheet.formulas or id_ not in faulty
    }
    ordered: dict[str, Formula] = {}
    for id_ in sheet.formulas:
        if id_ in wanted:
            ordered |= {needed: sheet[needed] for needed in _with_premises(sheet, id_)}
    methods = [check.method for formula in ordered.values() for check in formula.checks]
    known = {name for method in methods for name in method.settings}
    if unknown := [name for name in options.settings if name not in known]:
        listed = ", ".join(sorted(known))
        otherwise = f"The settings are {listed}" if known else "These formulas have no settings"
        remedy = suggest(unknown[0], known, otherwise)
        raise SheetError(f"--set {unknown[0]}: no check has this setting", remedy)
    return [_with_settings(formula, options.settings) for formula in ordered.values()]


def faulty_drafts(sheet: Sheet, options: Options) -> list[FaultyDraft]:
    """Those that the run reports."""
    return [draft for draft in sheet.faulty_drafts if draft.id in options.ids or not options.ids]


def _with_premises(sheet: Sheet, id_: str) -> list[str]:
    graph, waiting = {}, [id_]
    while waiting:
        current = waiting.pop()
        if current not in graph:
            graph[current] = sheet[current].premises
            waiting += graph[current]
    return list(graphlib.TopologicalSorter(graph).static_order())


def _with_settings(formula: Formula, typed: Mapping[str, str]) -> Formula:
    checks = tuple(_overridden(formula, check, typed) for check in formula.checks)
    sweeps = tuple(replace(each, check=_overridden(formula, each.check, typed)) for each in formula.sweeps)
    return replace(formula, checks=checks, sweeps=sweeps)


def _overridden(formula: Formula, check: Check, typed: Mapping[str, str]) -> Check:
    usual = check.method.settings
    own = {name: text for name, text in typed.items() if name in usual}
    changed = {n: text if n in formula.symbols else _like(usual[n], n, text) for n, text in own.items()}
    if not changed:
        return check
    return replace(check, method=check.method.with_settings(read_settings(changed, formula.symbols)))


def _like(usual: Any, name: str, text: str) -> Any:
    """Parse a --set value as the type of the record's `usual`. A path that exists here is made absolute."""
    if isinstance(usual, str):
        path = Path(text).expanduser() if text.startswith("~/") else Path(text)
        return str(path.resolve()) if text and path.exists() else text
    try:
        value = tomli.loads(f"value = {text.lower() if isinstance(usual, bool) else text}")["value"]
    except tomli.TOMLDecodeError:
        value = None
    if type(value) is type(usual) or {type(value), type(usual)} == {int, float}:
        return value
    remedy = "Write it as TOML would"
    raise SheetError(f"--set {name}: '{text}' is not of the kind of the record's {usual!r}", remedy)


def verify(
    sheet: Sheet,
    options: Options | None = None,
    on_result: Callable[[FormulaResult], None] = lambda result: None,
    on_start: Callable[[Formula, int, int], None] = lambda formula, done, total: None,
    prover: Workers | None = None,
) -> Results:
    """Judge the selected formulas, and report each as it is done. Nothing but the cache is written.

    Proofs have a worker of their own, so that they wait for no evidence. Pass a `prover` to keep it between runs.
    """
    options = options or Options()
    formulas = select(sheet, options)
    environment = Environment()
    cache = Cache(sheet.root / CACHE_FOLDER, read=options.cache)
    reported = []
    with Workers(options.jobs or available_cores()) as workers, Workers(1) as own_prover:
        run = _Run(sheet, options, environment, cache, workers, prover or own_prover)
        started = [run.start(formula) for formula in formulas]
        proofreader = Proofreader(sheet, cache, run.judging_code)
        for done, formula in enumerate(formulas):
            give_way()
            on_start(formula, done, len(formulas))
            result = run.finish(started.pop(0))  # Popped, so that its evidence is freed once it is judged.
            if formula.id in options.ids or not options.ids:
                result = result.model_copy(update={"misprints": proofreader.of_record(formula)})
                reported.append(result)
                on_result(result)
    misprints = [] if options.ids else [*proofreader.of_sheet_file(), *proofreader.of_lessons()]
    if options.is_whole:
        cache.drop_old()
    place = {id_: index for index, id_ in enumerate(sheet.formulas)}
    commit = commit_of(sheet.root)
    return Results(
        environment=reported_versions(environment.versions, formulas),
        seed=options.seed,
        commit=commit,
        commit_date=date_of(commit, sheet.root) if commit else None,
        settings={name: legible(text) for name, text in options.settings.items()},
        formulas=sorted(reported, key=lambda result: place[result.id]),
        misprints=misprints,
        faulty_drafts=[
            UnusableDraft(id=draft.id, file=draft.file, problems=list(map(str, draft.problems)))
            for draft in faulty_drafts(sheet, options)
        ],
        bases=bases_of(sheet, run.results),
    )


@dataclass(frozen=True)
class _Gathering:
    """A formula whose evidence is being gathered. A check that is a proof has None."""

    formula: Formula
    checks: Sequence[Pending | None]
    sweeps: Sequence[Pending | None]


class _Run:
    """One run. `start` sets a formula's experiments going, and `finish` waits for them and judges it."""

    def __init__(
        self,
        sheet: Sheet,
        options: Options,
        environment: Environment,
        cache: Cache,
        workers: Workers,
        prover: Workers,
    ) -> None:
        self.sheet = sheet
        self.cache = cache
        self.prover = prover
        self.mujoco_trouble = environment.mujoco_trouble
        self.overridden = options.settings.keys()
        self.laboratory = Laboratory(
            sheet.root, options.seed, Outputs(sheet.root, environment, cache), workers
        )
        judging = (file for file in environment.engine_files if not file.startswith(_AFTER_THE_VERDICT))
        self.judging_code = environment.digest_with(judging)
        self.results: dict[str, FormulaResult] = {}

    def start(self, formula: Formula) -> _Gathering:
        def gather(check: Check) -> Pending | None:
            if isinstance(check.method, Experiment):
                request = Request(formula.id, formula.symbols, landmarks_of(formula, check), check.timeout)
                return check.method.start(self.laboratory, request)
            return None

        give_way()
        sweeps = [sweep.check for sweep in formula.sweeps]
        return _Gathering(formula, list(map(gather, formula.checks)), list(map(gather, sweeps)))

    def finish(self, started: _Gathering) -> FormulaResult:
        """The verdict. It is a pure function of the record, the evidence and the premises, so it is cached too."""
        formula = started.formula
        checks = [pending() if pending else None for pending in started.checks]
        self._stop_at_refused_settings(formula, checks)
        sweeps = [pending() for pending in started.sweeps if pending]
        errors = (found.error for found in (*checks, *sweeps) if isinstance(found, Failure))
        trouble = None if formula.is_draft else self.mujoco_trouble
        if trouble and any(legible(str(trouble)) in error for error in errors):
            raise trouble  # It says nothing about the formula.
        rested_on = [(self.sheet[id_], self.results[id_]) for id_ in formula.premises]
        premises = [(each.as_typed, its.status, its.resolution, its.tested) for each, its in rested_on]
        evidence = [found.digest if isinstance(found, Evidence) else found for found in (*checks, *sweeps)]
        key = digest("verdict", self.judging_code, formula.file, formula.as_typed, evidence, premises)
        stored = self.cache.get(key)
        if stored:
            result = FormulaResult.model_validate_json(stored)
        else:
            result = self._judge(formula, checks, sweeps)
            if any(flaw.is_unfinished for flaw in result.flaws) or any(each.error for each in result.checks):
                watchlist.report_unknown_grounds()
            else:
                self.cache.put(key, result.model_dump_json().encode())
        if any(isinstance(found, Failure) for found in sweeps):
            watchlist.report_unknown_grounds()

        def how_it_ran(check: Check, found: Evidence | Failure | None) -> dict[str, Any]:
            # A proof is kept as part of its verdict.
            cached = found.cached if isinstance(found, Evidence) else found is None and bool(stored)
            provenance = found.provenance if isinstance(found, Evidence) else None
            return {"cached": cached, "ran_on": check.method.ran_on(provenance), "provenance": provenance}

        runs = map(how_it_ran, formula.checks, checks)
        marked = [check.model_copy(update=ran) for check, ran in zip(result.checks, runs, strict=True)]
        self.results[formula.id] = result.model_copy(update={"checks": marked})
        return self.results[formula.id]

    def _stop_at_refused_settings(self, formula: Formula, found: Sequence[Evidence | Failure | None]) -> None:
        """What a check refuses of --set is the command's bad input, and says nothing about the formula."""
        for index, (check, outcome) in enumerate(zip(formula.checks, found, strict=True)):
            if (
                isinstance(outcome, Failure)
                and outcome.problems
                and self.overridden & check.method.settings.keys()
            ):
                raise SheetError.of(outcome.problems).at(formula.file, formula.document.line("checks", index))

    def _judge(
        self,
        formula: Formula,
        checks: Sequence[Evidence | Failure | None],
        sweeps: Sequence[Evidence | Failure],
    ) -> FormulaResult:
        trials = [
            self._prove(formula, check) if found is None else _try_experiment(formula, check, found)
            for check, found in zip(formula.checks, checks, strict=True)
        ]
        curves = [judge_sweep(formula, *pair) for pair in zip(formula.sweeps, sweeps, strict=True)]
        return verdict(formula, trials, curves)

    def _prove(self, formula: Formula, check: Check) -> Trial:
        """A proof's trial. It is only as sure as its premises, and earns the mark only if they all have it."""
        if not isinstance(check.method, Proof):
            raise TypeError(f"{type(check.method).__name__} is neither an Experiment nor a Proof")
        if unit_errors(formula):
            return failed_trial(check, Failure("was not tried, as the units disagree"))
        ids = check.method.premises
        if failed := [id_ for id_ in ids if self.results[id_].status == "failed"]:
            return failed_trial(check, Failure(f"rests on {', '.join(failed)}, which failed"))
        arguments = (check.method, formula, check, [self.sheet[id_] for id_ in ids])
        trial = self.prover.submit(_prove_in_worker, *arguments, timeout=check.timeout).result()
        if isinstance(trial, Failure):
            return failed_trial(check, trial)
        if unsure := [id_ for id_ in ids if self.results[id_].status != "checked"]:
            verb = "is" if len(unsure) == 1 else "are"
            notice = f"'{check.title}' catches no planted errors until {' and '.join(unsure)} {verb} checked"
            return replace(trial, counts=False, notices=(*trial.notices, notice))
        premises = [(self.sheet[id_], self.results[id_]) for id_ in ids]
        return as_derived(trial, formula, check, premises, check.method.stand_ins) if ids else trial


def prepare_prover(prover: Workers, sheet: Sheet) -> None:
    """Have it import SymPy now, if the sheet has proofs, so that the next one need not wait for that."""
    if any(
        isinstance(check.method, Proof) for formula in sheet.formulas.values() for check in formula.checks
    ):
        prover.submit(_import_proofs, timeout=IMPORT_SECONDS)


def _import_proofs(_: Progress) -> bool:
    importlib.import_module("formulasheet.judge.proofs")
    return True


def _prove_in_worker(
    progress: Progress, proof: Proof, formula: Formula, check: Check, premises: list[Formula]
) -> Trial:
    progress.at("the proof", {})
    return proof.prove(formula, check, premises)


def _try_experiment(formula: Formula, check: Check, found: Evidence | Failure) -> Trial:
    """An experiment's trial. It does not count if its method objects to the evidence."""
    if isinstance(check.method, MeasuredRows):
        return try_measurement(formula, check, check.method.observations)
    trial = try_evidence(formula, check, found)
    if isinstance(found, Failure) or not isinstance(check.method, Experiment):
        return trial
    if not (trial.counts and trial.result.passed):
        return trial
    flaws = tuple(
        Flaw(
            cause=f"'{check.title}' {objection.cause}",
            remedy=objection.remedy,
            line=formula.document.line("checks", check.number - 1),
        )
        for objection in check.method.objections(formula, check, found)
    )
    return replace(trial, counts=False, flaws=(*trial.flaws, *flaws)) if flaws else trial
