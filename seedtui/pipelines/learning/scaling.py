"""Filling, clipping and scaling inputs, with nothing learnt from the rows that are scored."""

from dataclasses import dataclass

import numpy as np

from seedtui.pipelines.learning.columns import Floats

NOTE = (
    "Each model's scaling and filling of blanks are fitted on its training rows only, "
    "and the inputs that it is scored on are clipped to the training range."
)


@dataclass(frozen=True, eq=False)
class Scaling:
    fill: Floats
    low: Floats
    high: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def fit(cls, train: Floats) -> "Scaling":
        fill = medians(train)
        train = filled(train, fill)
        centre, scale = centre_and_scale(train)
        # Standardised, a rare bit or category would outweigh every other input.
        is_bit = ((train == 0) | (train == 1)).all(axis=0)
        centre[is_bit], scale[is_bit] = 0, 1
        return cls(fill, train.min(axis=0), train.max(axis=0), centre, scale)

    def apply(self, values: Floats) -> Floats:
        # Unclipped, an input that hardly varies in training lands thousands of SDs away.
        return (np.clip(filled(values, self.fill), self.low, self.high) - self.centre) / self.scale


def medians(values: Floats) -> Floats:
    """Of each column's known values, and 0 for a column that has none."""
    ordered = np.sort(values, axis=0)  # NaN sorts last.
    known, columns = (~np.isnan(values)).sum(axis=0), np.arange(values.shape[1])
    middle = (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2
    return np.where(known > 0, middle, 0.0)


def filled(values: Floats, fill: Floats) -> Floats:
    return np.where(np.isnan(values), fill, values)


def centre_and_scale(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and SD. One that varies only by rounding error is not stretched."""
    centre, scale = values.mean(axis=0), values.std(axis=0)
    return centre, np.where(scale > 1e-12 * np.abs(centre), scale, 1)
