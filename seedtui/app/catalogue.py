"""The runs that the start screen offers. Importing this does not import Textual."""

from dataclasses import dataclass
from pathlib import Path

from seedtui.analysis import analyse
from seedtui.errors import SeedtuiError
from seedtui.present.answer import answer
from seedtui.present.browsing.findings import flags_phrase
from seedtui.present.phrases import counts_phrase
from seedtui.present.sentences import sentence_of
from seedtui.present.view import View
from seedtui.store import read_run, runs_under, sample_runs
from seedtui.store.folders import DEFAULT_PARENT


@dataclass(frozen=True)
class KnownRun:
    name: str
    """What to type after `seedtui view`."""
    path: Path
    is_sample: bool


@dataclass(frozen=True)
class Digest:
    """What is shown of a run before it is opened. One that cannot be read has only a headline."""

    headline: str
    size: str = ""
    flags: int | None = None
    flags_in_words: str = ""
    flagged: tuple[str, ...] = ()


def known_runs() -> list[KnownRun]:
    own = [KnownRun(str(path), path, False) for path in runs_under(DEFAULT_PARENT)]
    return own + [KnownRun(name, path, True) for name, path in sample_runs().items()]


def digest(run: KnownRun) -> Digest:
    try:
        analysis = analyse(read_run(run.path))
    except SeedtuiError as error:
        return Digest(f"Cannot be read. {error}")
    flagged = tuple(sentence_of(finding) for finding in analysis.findings if finding.sign_changes)
    return Digest(
        " ".join(f"{said.removesuffix('.')}." for said in answer(View(analysis))),
        counts_phrase(analysis),
        analysis.flags,
        flags_phrase(analysis),
        flagged,
    )
