"""Two models on the same test items, with the luck of seeds, of items, or of both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.calibration.studies import AT_ONCE, print_table
from seedtui.analysis import Analysis, analyse
from seedtui.data.items import CLUSTER, ID, TRUTH, HeldItems, ItemLink, Items
from seedtui.data.roles import Metric, Roles
from seedtui.data.scores import ITEM_LINK, Scores
from seedtui.item_scores import item_scores

_DIFFICULTY, _TASTE, _NOISE = 1.0, 0.5, 0.7
"""SDs on the probit scale: of an item, of one model's liking for it, and of one answer."""


@dataclass(frozen=True)
class Study:
    """An answer is right if skill, the item's ease and luck add up to more than 0."""

    seeds: int
    items: int
    lead: float
    """The first model's extra skill, where power is measured."""
    seed_sd: float = 0.0
    """Of a seed's skill. It is 0 where repeats are one model's samples."""
    are_samples: bool = False
    """Whether the tool says so."""
    cluster: int = 1
    missing: float = 0.0
    measure: str = ""
    skill: float = 0.0

    def draw(self, rng: np.random.Generator, lead: float) -> list[Items]:
        """For each of the two models."""
        clusters = np.arange(self.items) // self.cluster
        table = pd.DataFrame({ID: np.arange(self.items), CLUSTER: clusters})
        ease = rng.normal(self.skill, _DIFFICULTY, self.items)[clusters]
        table[TRUTH] = truth = (rng.random(self.items) < 0.3) * 1.0
        found = []
        for skill in lead, 0:
            values = ease + skill + rng.normal(0, _TASTE, self.items)[clusters]
            values = values + rng.normal(0, self.seed_sd, (self.seeds, 1))
            values += rng.normal(0, _NOISE, values.shape)
            values = special.expit(values * (2 * truth - 1)) if self.measure else (values > 0) * 1.0
            values[rng.random(values.shape) < self.missing] = np.nan
            classes = ("0", "1") if self.measure else ()
            seeds = ("",) * self.seeds
            found.append(
                Items(table, seeds, values, self.measure, classes, 0.5, "", self.are_samples)
            )
        return found

    def reports(self, studies: int, lead: float = 0, counting: str = "both") -> Iterator[Analysis]:
        """Each metric is a study of its own."""
        rng = np.random.default_rng(2)
        for start in range(0, studies, AT_ONCE):
            drawn = [self.draw(rng, lead) for _ in range(min(AT_ONCE, studies - start))]
            if counting == "items":
                drawn = [[replace(it, are_samples=True) for it in own] for own in drawn]
            scores = as_scores({"": {f"acc {at}": own for at, own in enumerate(drawn)}})
            yield analyse(scores.itemless if counting == "seeds" else scores)

    def settled(self, studies: int, lead: float = 0, counting: str = "both") -> float:
        found = (it for report in self.reports(studies, lead, counting) for it in report.findings)
        return sum(finding.alone().is_settled for finding in found) / studies

    def false_and_coverage(self, studies: int) -> tuple[float, float | str]:
        """With equal models. The coverage is of one model's mean, for 0/1 scores."""
        sd = np.linalg.norm([_DIFFICULTY, _TASTE, _NOISE, self.seed_sd])
        truth, false, covered = special.ndtr(self.skill / sd), 0, 0
        for report in self.reports(studies):
            false += sum(finding.alone().is_settled for finding in report.findings)
            covered += sum(
                it.interval[0] <= truth <= it.interval[1] for it in report.items.values()
            )
        return false / studies, "" if self.measure else covered / (2 * studies)


def as_scores(tasks: dict[str, dict[str, Sequence[Items]]]) -> Scores:
    """From each model's items, by task and metric."""
    rows = []
    for task, metrics in tasks.items():
        for model, seed in np.ndindex(2, len(next(iter(metrics.values()))[0].seeds)):
            own = {
                name: replace(it[model], seeds=("",), values=it[model].values[[seed]])
                for name, it in metrics.items()
            }
            means = {name: np.nanmean(item_scores(it)) for name, it in own.items()}
            link = ItemLink(HeldItems(own), None)
            rows.append({"task": task, "model": model, "seed": seed, **means, ITEM_LINK: link})
    return Scores.build(pd.DataFrame(rows), Roles(tuple(map(Metric, means))))


def over_tasks(study: Study, tasks: int, studies: int, lead: float = 0) -> float:
    """The share of studies whose lead over all tasks is settled. Tasks differ in ease."""
    rng, settled = np.random.default_rng(3), 0
    for _ in range(studies):
        drawn = {
            f"task {task}": {"acc": replace(study, skill=skill).draw(rng, lead)}
            for task, skill in enumerate(np.linspace(-0.5, 0.5, tasks))
        }
        settled += analyse(as_scores(drawn)).over_tasks[0].findings[0].is_settled
    return settled / studies


STUDIES = {
    "One checkpoint each, 200 items": Study(1, 200, 0.4),
    "One checkpoint each, 30 items": Study(1, 30, 1),
    "Sampled repeats, known as such, 5 × 200": Study(5, 200, 0.25, are_samples=True),
    "Sampled repeats, 5 × 200": Study(5, 200, 0.25),
    "Sampled repeats, 3 × 30": Study(3, 30, 0.8),
    "Training seeds, 2 × 1,000": Study(2, 1000, 0.8, 0.15),
    "Training seeds, 3 × 1,000": Study(3, 1000, 0.5, 0.15),
    "Training seeds, 10 × 200": Study(10, 200, 0.3, 0.15),
    "Training seeds, 5 × 600, in clusters of 20": Study(5, 600, 0.6, 0.15, cluster=20),
    "Training seeds, 10 × 200, 60% of cells missing": Study(10, 200, 0.4, 0.15, missing=0.6),
    "Training seeds, 5 × 300, AUC": Study(5, 300, 0.4, 0.1, measure="roc_auc", skill=0.7),
    "Training seeds, 5 × 300, F1": Study(5, 300, 0.4, 0.1, measure="f1", skill=0.7),
}
TASKS = {
    "6 tasks, one checkpoint each, 100 items": (Study(1, 100, 0.25), 6),
    "6 tasks, training seeds, 5 × 100": (Study(5, 100, 0.2, 0.05), 6),
}


def main(studies: int) -> None:
    rows, few = {}, studies // 5
    for name, study in STUDIES.items():
        false, coverage = study.false_and_coverage(studies)
        alone = (study.settled(few, 0, counting) for counting in ("seeds", "items"))
        rows[name] = [*alone, false, study.settled(few, study.lead), coverage]
    for name, (study, tasks) in TASKS.items():
        power = over_tasks(study, tasks, few // 2, study.lead)
        rows[name] = ["", "", over_tasks(study, tasks, 2 * few), power, ""]
    header = ["Seeds × items", "Seeds alone", "Items alone", "Both", "Power", "A mean's coverage"]
    print_table("Test items", header, rows)
