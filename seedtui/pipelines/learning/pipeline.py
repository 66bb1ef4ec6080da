"""The supervised sweep as the runner sees it, whichever command began it."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from seedtui.data.arrays import CLASSES, TABLE_BUNDLE
from seedtui.data.design import EVEN_ODDS, Design, ScoredRows
from seedtui.data.ids import NO_ID
from seedtui.data.models import Model
from seedtui.data.notes import Note, remark
from seedtui.data.roles import Roles
from seedtui.data.secrets import hidden
from seedtui.data.trials import WORKING_FOLDER, Grid, Input, TrialKey
from seedtui.pipelines.base import Context, Cost, Job, JobResult, Workers
from seedtui.pipelines.fingerprint import files_named, module_files, with_imports
from seedtui.pipelines.learning.dataset import Dataset, note_on_rows
from seedtui.pipelines.learning.estimators import (
    FOREST,
    NETWORK,
    SEEDLESS,
    Estimator,
    checksum_of,
    choose_models,
    is_custom,
    linear_model_for,
)
from seedtui.pipelines.learning.features import Features
from seedtui.pipelines.learning.learners import (
    DEFAULT_NETWORK,
    EstimatorLearner,
    KernelForest,
    NetworkLearner,
)
from seedtui.pipelines.learning.program import OutsideProgram, ProgramLearner
from seedtui.pipelines.learning.quiet import on_one_core
from seedtui.pipelines.learning.splitters.cluster import Cutting
from seedtui.pipelines.learning.study import Learner, Splitter, Study
from seedtui.pipelines.learning.trials import Scorecard, run_trials
from seedtui.pipelines.network import LANES, NetworkSettings, with_values

ESTIMATOR = "estimator "
"""Starts the role, among a run's inputs, of each estimator that Python gave it."""

_FEATURES = "features"
_COMPILED_UMAP_BYTES = 600_000_000


@dataclass
class Supervised(ABC):
    """Splitter × features × estimator. Each command's pipeline chooses these parts."""

    name: ClassVar[str]

    dataset: Dataset
    tables: Mapping[str, Input]
    splitter: Splitter
    card: Scorecard
    own_notes: Sequence[Note] = ()
    network: NetworkSettings | None = None
    """None where the command has no options for it."""
    program: OutsideProgram | None = None
    cutting: Cutting | None = None
    """How UMAP makes the splits, if it does."""
    threshold: float = EVEN_ODDS
    estimators: Mapping[str, Any] = field(default_factory=dict)
    """Those that the user gave from Python, by name. One may be called what a built-in one is."""

    @classmethod
    @abstractmethod
    def restore(cls, settings: Mapping[str, Any], sources: Mapping[str, str]) -> Self: ...

    @abstractmethod
    def score_roles(self) -> Roles:
        """All but the facts."""

    def models(
        self, requests: Iterable[str], networks: Sequence[dict[str, str]] = ({},)
    ) -> list[Model]:
        """Each family on each feature set, and the network in each of its listed settings."""
        if any(networks) or self.network not in (None, DEFAULT_NETWORK):
            requests = [NETWORK, *requests]  # Whoever sets its options means it to be swept.
        kind, sets = self.dataset.target.kind, self.dataset.request.feature_sets
        for name in self.estimators:
            self._estimator(name)
        usual = () if self.program else self._usual_models()
        families = (*choose_models(requests, kind), *self.estimators) or usual
        settings = [{_FEATURES: name} for name in sets] if len(sets) > 1 else [{}]
        models = [
            Model.of(family, each | own)
            for family in families
            for each in settings
            for own in (networks if family == NETWORK else [{}])
        ]
        return [*models, Model.of(self.program.name)] if self.program else models

    def settings(self) -> Mapping[str, Any]:
        settings = {**asdict(self.dataset.request), **self.splitter.settings}
        if self.program:
            settings |= {"arguments": self.program.arguments, "timeout": self.program.timeout}
        return settings

    def inputs(self) -> Mapping[str, Input]:
        inputs = dict(self.tables)
        for name, estimator in self.estimators.items():
            inputs[ESTIMATOR + name] = Input(checksum_of(estimator), is_code=True)
        if program := self.program:
            inputs[WORKING_FOLDER] = Input("", str(program.working))
        return inputs

    def libraries(self) -> Sequence[str]:
        embedding = ("umap-learn", "pynndescent") if self.cutting else ()
        chemistry = ("rdkit",) if self.dataset.request.smiles else ()
        return (*embedding, "scikit-learn", "numba", "numpy", *chemistry)

    def roles(self, grid: Grid, metrics: Sequence[str]) -> Roles:
        return replace(self.score_roles(), facts=(*self.splitter.facts, *self.card.facts))

    def design(self, grid: Grid) -> Design:
        scored = {
            self.card.name(side, measure): ScoredRows(side, measure, *size)
            for side, size in self.splitter.sides.items()
            for measure in self.card.measures
        }
        splits = dict.fromkeys(grid.models, self.splitter.checksum)
        thresholds = {} if self.threshold == EVEN_ODDS else {NO_ID: self.threshold}
        return replace(
            self.splitter.design, scored_rows=scored, splits=splits, thresholds=thresholds
        )

    def notes(self, grid: Grid) -> Sequence[Note]:
        return [
            note_on_rows({NO_ID: self.dataset}),
            *self.splitter.notes,
            *self.own_notes,
            *self.dataset.notes,
            *self._notes_on_models(grid),
            *self._notes_on_engine(grid),
        ]

    def workers(self, grid: Grid) -> Workers:
        """Threads, unless much of the work holds the GIL: each process would load its libraries."""
        if self.program:
            return "programs"
        free = {NETWORK}
        if self.dataset.request.engine == "kernels":
            free |= {*SEEDLESS, *([FOREST] if self._grows_own_forests else [])}
        needs_umap_learn = self.cutting and self.cutting.seeds_per_call(len(self.dataset.rows)) == 1
        holds_gil = needs_umap_learn or self.estimators or {*self._families(grid)} - free
        return "processes" if holds_gil else "threads"

    def cost(self, grid: Grid) -> Cost:
        rows, width = len(self.dataset.rows), self.dataset.width
        copies = 64 if self.cutting else 12 if self._families(grid) == [NETWORK] else 24
        memory = copies * rows * width
        if self.cutting and self.workers(grid) == "processes":
            memory += _COMPILED_UMAP_BYTES
        if NETWORK in self._families(grid):
            shared = self.network or DEFAULT_NETWORK
            each = (with_values(shared, grid.model(name).settings) for name in grid.models)
            memory += max(it.bytes_to_train(width, 0, 0, LANES) for it in each)
        kept = 4 * rows * max(self.dataset.classes // 2, 1) if self.card.keeps_values else 0
        return Cost(memory, disk_per_trial=kept + 10 * rows // len(grid.models))

    def code(self, grid: Grid) -> Sequence[str]:
        program = self.program
        command = (
            [shlex.join(hidden(program.arguments)), f"in {program.working}"] if program else []
        )
        return (*filter(is_custom, self._families(grid)), *command)

    def jobs(self, missing: Sequence[TrialKey], context: Context) -> Iterator[Job]:
        dataset = self.dataset
        learners = {it: self._learner(context.grid.model(it)) for it in {k.model for k in missing}}
        files_of = {name: self._files(context.grid.model(name)) for name in learners}
        reads_smiles = dataset.smiles is not None and self.program and not self.cutting
        is_all_outside = all(isinstance(each, ProgramLearner) for each in learners.values())
        features = {} if reads_smiles and is_all_outside else dataset.features(context)
        flips = self._flips(features)
        takes_frames = (
            isinstance(it, EstimatorLearner) and it.estimator.takes_frames
            for it in learners.values()
        )
        own = dataset.own_columns if any(takes_frames) else None
        clip = dataset.request.clip
        study = Study(features, dataset.truth, dataset.classes, clip, flips, self.threshold, own)
        if self.splitter.design.splitter and self.card.keeps_values:
            context.keep(TABLE_BUNDLE, dataset.as_bundle())
        elif dataset.classes > 2:
            context.keep(TABLE_BUNDLE, {CLASSES: dataset.as_bundle()[CLASSES]})
        shared = context.share(study)
        needs_libraries = (
            self.cutting or self.estimators or self._families(context.grid) != [NETWORK]
        )
        function = _run_on_one_core if needs_libraries else run_trials
        for batch in self.splitter.batches(missing, study, context):
            wanted = {key.model: learners[key.model] for key in batch.keys}
            arguments = (shared, batch.cutter, batch.known, batch.keys, wanted, self.card)
            files = [file for model in wanted for file in files_of[model]]
            yield Job(batch.keys, function, arguments, files)

    def _files(self, model: Model) -> list[Path]:
        """The user's own files that a model depends on."""
        if self.program and model.name == self.program.name:
            return files_named(self.program.arguments, self.program.working)
        if not is_custom(model.family):
            return []
        module = model.family.partition(":")[0].removesuffix(".py")
        return with_imports(module_files(module, Path.cwd()), Path.cwd())

    def _usual_models(self) -> tuple[str, ...]:
        return FOREST, linear_model_for(self.dataset.target.kind)

    def _notes_on_models(self, grid: Grid) -> Iterator[Note]:
        request, families = self.dataset.request, self._families(grid)
        if request.raw:
            yield remark("raw", "Your own estimators get the table's columns as they are.")
        clipped = {True: "All are", False: "None is", None: "Those that hardly vary there are"}
        text = f"{clipped[request.clip]} clipped to the training range."
        yield remark("scaling", f"Inputs are filled and scaled by the training rows alone. {text}")
        if "ridge" in families and self.dataset.classes:
            text = "With classes, ridge is logistic regression with the same kind of penalty."
            yield remark("ridge_classifies", text)

    def _flips(self, features: Mapping[str, Features]) -> Mapping[str, tuple[float, ...]]:
        return {}

    @property
    def _grows_own_forests(self) -> bool:
        """Judged by the whole table and the narrowest features, so that no run mixes engines."""
        dataset = self.dataset
        size = len(dataset.rows), min(map(len, dataset.inputs.values())), dataset.classes
        return dataset.request.engine == "kernels" and KernelForest.is_faster(*size)

    def _notes_on_engine(self, grid: Grid) -> list[Note]:
        engine, has_forest = self.dataset.request.engine, FOREST in self._families(grid)
        facts = ["each layout is umap-learn's own"] if self.cutting else []
        if self.cutting and self.cutting.departures(len(self.dataset.rows)):
            facts = ["each layout is umap-learn's, from exact neighbours"]
        if has_forest and self._grows_own_forests:
            facts.append("rf is scikit-learn's algorithm, with other random numbers")
        elif has_forest:
            why = ", which is faster on this table" if engine == "kernels" else ""
            facts.append(f"rf is scikit-learn's own{why}")
        return (
            [remark("engine", f"The engine is {engine}: {', and '.join(facts)}.")] if facts else []
        )

    def _families(self, grid: Grid) -> list[str]:
        """But for the estimators from Python, whatever they are called."""
        families = dict.fromkeys(grid.model(name).family for name in grid.models)
        return [family for family in families if family not in self.estimators]

    def _estimator(self, family: str) -> Estimator:
        request, kind = self.dataset.request, self.dataset.target.kind
        if family in self.estimators:
            estimator = Estimator.of(family, kind, lambda: self.estimators[family])
        else:
            estimator = Estimator.named(family, kind)
        is_raw = request.raw and estimator.pickled_maker is not None
        return replace(
            estimator,
            takes_frames=estimator.takes_frames or bool(is_raw),
            shares_one_seed=request.recipe < 3,
        )

    def _learner(self, model: Model) -> Learner:
        dataset = self.dataset
        if self.program and model.name == self.program.name:
            return ProgramLearner(self.program, dataset.as_inputs(), dataset.target.name)
        feature_set = model.settings.get(_FEATURES, dataset.request.feature_sets[0])
        if model.family in self.estimators:
            return EstimatorLearner(self._estimator(model.family), feature_set)
        if model.family == FOREST and self._grows_own_forests:
            return EstimatorLearner(KernelForest(), feature_set)
        if model.family != NETWORK:
            return EstimatorLearner(
                self._estimator(model.family), feature_set, model.family in SEEDLESS
            )
        if self.network is None:
            return NetworkLearner(DEFAULT_NETWORK, feature_set, "training diverged")
        return NetworkLearner(with_values(self.network, model.settings), feature_set)


def _run_on_one_core(*arguments: Any) -> JobResult:
    with on_one_core():
        return run_trials(*arguments)
