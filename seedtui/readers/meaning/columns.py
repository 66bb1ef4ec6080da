"""The part that each column of someone's table plays."""

from dataclasses import dataclass, field


@dataclass
class Columns:
    seed: str | None = None
    seed_is_stand_in: bool = False
    """Whether the seed's column only counts runs, folds or rows."""
    has_fixed_seed: bool = False
    draw: str | None = None
    models: list[str] = field(default_factory=list)
    """Their values name a model as they stand: `bert`."""
    settings: list[str] = field(default_factory=list)
    """Their values need the column's name too: `lr=0.1`."""
    tasks: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    """Their values become part of a metric's name."""
    steps: list[str] = field(default_factory=list)
    """The first orders a trial's rows. Empty unless the table holds curves."""
    statuses: list[str] = field(default_factory=list)
    scores: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """The facts that are numbers, and that someone might have taken for scores."""

    @property
    def of_model(self) -> list[str]:
        return [*self.models, *self.settings, *self.tasks]

    @property
    def of_trial(self) -> list[str]:
        return [*self.of_model, *filter(None, (self.draw, self.seed))]

    @property
    def of_value(self) -> list[str]:
        """No two rows may give different scores where all of these are the same."""
        return [*self.of_trial, *self.parts, *self.steps]

    @property
    def taken(self) -> set[str]:
        return {*self.of_value, *self.statuses, *self.scores, *self.facts}
