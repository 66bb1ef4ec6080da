"""How a split divides the data's own rows."""

import pandas as pd

from seedtui.analysis.digits import number, span
from seedtui.analysis.membership import ID, ROW, held_out_rows
from seedtui.data.arrays import SIMILARITY, SMILES
from seedtui.present.browsing.listings import Field, Listing, Numbers, Texts, measured
from seedtui.present.browsing.scene import Scene
from seedtui.present.browsing.values import floats
from seedtui.present.phrases import easy_split_words, splits_sentence
from seedtui.wording import named


def held_out_listing(scene: Scene) -> Listing:
    rows = held_out_rows(scene.analysis.scores, scene.draw, scene.seed, scene.task)
    if rows is None:
        return Listing(when_empty=f"The run holds no split of {named('seed', scene.seed)}.")
    numbers = rows[ROW].astype(str).tolist()
    fields: list[Field] = []
    for name, cells in rows.items():
        if name in (ID, SMILES) or not pd.api.types.is_numeric_dtype(cells):
            label = "SMILES" if name == SMILES else str(name)
            fields.append(Texts(label, cells.astype(str).tolist(), are_names=name == ID, least=16))
        elif name == SIMILARITY:
            fields.append(Numbers(SIMILARITY, floats(cells.to_numpy()), 2))
        else:
            fields.append(measured(str(name), floats(cells.to_numpy())))
    names = rows[ID].tolist()
    repeats = names == numbers or (SMILES in rows and names == rows[SMILES].tolist())
    return Listing(numbers, [field for field in fields if not (repeats and field.name == ID)])


def split_sentences(scene: Scene) -> list[str]:
    splits = scene.analysis.splits
    place = scene.task, scene.draw
    own = next((d for d in splits.draws if (d.task, d.draw) == place), None) if splits else None
    if splits is None or own is None:
        return []
    sentences = [splits_sentence(splits.overall(scene.task))]
    for against in own.against_score:
        if against.model == scene.model and against.r is not None:
            interval = f" ({span(against.interval, 2, True)})" if against.interval else ""
            sentences.append(
                f"For {scene.who}, distance with {splits.metric.words} has r = "
                f"{number(against.r, 2, signed=True)}{interval}: {easy_split_words(against)}."
            )
    return sentences
