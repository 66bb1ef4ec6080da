"""A document's tables, one for each way in which it repeats, and the choice among them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from seedtui.data.notes import Note, remark
from seedtui.readers import limits, names, series, summaries
from seedtui.readers.cells import numbers_of
from seedtui.readers.documents.shapes import is_number
from seedtui.readers.names import Kind
from seedtui.readers.raw import Curve, RawTable, distinct_names, free_name
from seedtui.wording import all_quoted

Nodes = dict[int, Any]
"""What lies at one place in the document, for each row of a block that has it."""


class TrialEvidence(IntEnum):
    """How surely rows are trials."""

    NONE = 0
    ORDER = 1
    RUNS = 2
    SEEDS = 3
    OWN_SEEDS = 4
    """Each row says its seed itself."""


@dataclass(eq=False)
class Block:
    """Rows that each lie in a row of `parent`. The first block has a row for each file."""

    parent: "Block | None" = None
    title: str = ""
    axis: str = ""
    """The column that holds `ids`. Records in a list need none."""
    evidence: TrialEvidence = TrialEvidence.NONE
    above: list[int] = field(default_factory=list)
    ids: list[Any] = field(default_factory=list)
    cells: dict[str, Nodes] = field(default_factory=dict)
    curves: dict[str, dict[int, Curve]] = field(default_factory=dict)
    step_name: str = "step"
    kinds: dict[str, Kind] = field(default_factory=dict)
    seeds: Nodes = field(default_factory=dict)
    """Lists that say whose the items of other lists are."""
    left_out: list[str] = field(default_factory=list)
    children: dict[Hashable, "Block"] = field(default_factory=dict)
    _rows: dict[tuple[int, Any], int] = field(default_factory=dict)

    def child(self, section: Hashable, title: str, axis: str, kind: Kind | None) -> "Block":
        """`acc` by seed and `loss` by seed share their rows, if they are in one section."""
        if (section, axis) not in self.children:
            used = [block.axis for block in self.lineage() if block.axis]
            column = axis
            while column in used:
                column = f"inner_{column}"
            kinds = {column: kind} if kind else {}
            self.children[section, axis] = Block(self, title, column, self.evidence, kinds=kinds)
        return self.children[section, axis]

    def row(self, above: int, id_: Any) -> int:
        row = self._rows.setdefault((above, id_), len(self.ids))
        if row == len(self.ids):
            self.above.append(above)
            self.ids.append(id_)
        return row

    def put(self, column: str, nodes: Nodes, kind: Kind | None = None) -> None:
        held = self.cells.get(column, {})
        if any(held.get(row, cell) != cell for row, cell in nodes.items() if held):
            column = distinct_names([*self.cells, column])[-1]
        self.cells.setdefault(column, {}).update(nodes)
        if kind is not None:
            self.kinds[column] = kind

    def end_curves(self) -> None:
        """Where no final score has a curve's name, its last value stands."""
        for block in self.family():
            for column, curves in block.curves.items():
                ends = {row: series.last_number(curve.values) for row, curve in curves.items()}
                block.cells[column] = ends | block.cells.get(column, {})

    def seeds_of(self, row: int) -> list[Any]:
        if row in self.seeds or self.parent is None:
            return list(self.seeds.get(row, ()))
        return self.parent.seeds_of(self.above[row])

    def lineage(self) -> list["Block"]:
        return [*(self.parent.lineage() if self.parent else ()), self]

    def family(self) -> Iterator["Block"]:
        yield self
        for child in self.children.values():
            yield from child.family()

    def kind(self, column: str) -> Kind:
        return self.kinds.get(column) or names.kind(column)

    def numbers(self, *kinds: Kind) -> list[str]:
        held = ((column, next(iter(nodes.values()), None)) for column, nodes in self.cells.items())
        return [column for column, cell in held if self.kind(column) in kinds and is_number(cell)]

    @property
    def has_scores(self) -> bool:
        has_curves = any(self.kind(column) is Kind.SCORE for column in self.curves)
        return has_curves or bool(self.numbers(Kind.SCORE))


def chosen_tables(root: Block, name: str) -> list[RawTable]:
    """For each file, the rows of the block that is most like a table of trials."""
    blocks = list(root.family())
    best = max(blocks, key=_likeness_to_trials)
    lineage = best.lineage()
    limits.check_shape(name, len(best.ids), sum(len(block.cells) for block in lineage))
    columns: dict[str, list[Any]] = {}
    kinds: dict[str, Kind] = {}
    left_out = [title for block in blocks for title in block.left_out]
    left_out += [
        block.title for block in blocks if block not in lineage and block.parent in lineage
    ]
    notes: list[Note] = []
    rows = list(range(len(best.ids)))
    for block in reversed(lineage):
        own = {block.axis: [block.ids[row] for row in rows]} if block.axis else {}
        kinds = block.kinds | kinds
        # A number that stands above the trials is the same for all of them, and so is no score.
        shared = [] if block is best else block.numbers(Kind.SCORE, Kind.UNKNOWN, Kind.FACT)
        stored = {c for c in shared if block.kind(c) is Kind.SCORE or summaries.is_summary(c)}
        kinds |= {
            c: Kind.NAME for c in shared if block.kind(c) is Kind.UNKNOWN and c not in columns
        }
        notes = notes or _stale(block, sorted(stored), rows, best)
        left_out += [column for column in shared if column in stored]
        for column, nodes in block.cells.items():
            if column not in stored:
                own[free_name(column, own)] = [nodes.get(row) for row in rows]
        columns = {c: cells for c, cells in own.items() if c not in columns} | columns
        rows = [block.above[row] for row in rows] if block.parent else rows
    if left_out := list(dict.fromkeys(filter(None, left_out))):
        notes.append(
            remark("left_out", f"Left out, as not a trial's score: {all_quoted(left_out, 3)}.")
        )

    of_file = defaultdict(list)
    for row, file in enumerate(rows):
        of_file[file].append(row)
    return [
        RawTable(
            {column: [cells[row] for row in of_file[file]] for column, cells in columns.items()},
            kinds={column: kind for column, kind in kinds.items() if column in columns},
            curves={c: [held.get(row) for row in of_file[file]] for c, held in best.curves.items()},
            step_name=best.step_name,
            notes=list(notes),
        )
        for file in range(len(root.ids))
    ]


def _likeness_to_trials(block: Block) -> tuple[bool, int, bool, int, int, int]:
    """Of two that repeat by seed, the one below the other holds only details."""
    scores, others = block.numbers(Kind.SCORE), block.numbers(Kind.UNKNOWN)
    evidence = max(one.evidence for one in block.lineage())
    above = (one for one in block.lineage()[:-1] if one.evidence == evidence > TrialEvidence.ORDER)
    is_detail = any(one.has_scores for one in above)
    finals = [column for column in (*scores, *others) if column not in block.curves]
    return (
        bool(scores or others) and not is_detail,
        max(evidence, TrialEvidence.ORDER),
        bool(scores),
        evidence,
        len(finals) * min(len(block.ids), 30),
        -len(block.lineage()),
    )


def _stale(block: Block, stored: list[str], rows: list[int], best: Block) -> list[Note]:
    """`rows` has the row of `block` that each row of `best` lies in."""
    if block is not best.parent or not stored:
        return []
    scores = defaultdict(list)
    for column in best.numbers(Kind.SCORE, Kind.UNKNOWN):
        scores[summaries.subject(column) - {"score"}].append(column)
    within = defaultdict(list)
    for row, above in enumerate(rows):
        within[above].append(row)
    return summaries.stale(
        (label, cell, values, str(block.ids[above]) if block.axis else matching[0])
        for label in stored
        if len(matching := scores[summaries.subject(label) - {"score"}]) == 1
        for above, cell in block.cells[label].items()
        if (values := numbers_of([best.cells[matching[0]].get(r) for r in within[above]]))
        is not None
    )
