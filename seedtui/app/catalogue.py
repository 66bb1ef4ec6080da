"""The runs that the start screen offers. Importing this does not import Textual."""

from dataclasses import dataclass
from pathlib import Path

from seedtui.analysis import analyse
from seedtui.app.wording import flags_phrase
from seedtui.errors import SeedtuiError
from seedtui.render.phrases import counts_phrase
from seedtui.store import read_run, runs_under, sample_runs
from seedtui.store.folders import DEFAULT_PARENT


@dataclass(frozen=True)
class Listing:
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


def listings() -> list[Listing]:
    own = [Listing(str(path), path, False) for path in runs_under(DEFAULT_PARENT)]
    return own + [Listing(name, path, True) for name, path in sample_runs().items()]


def digest(listing: Listing) -> Digest:
    try:
        report = analyse(read_run(listing.path))
    except SeedtuiError as error:
        return Digest(f"Cannot be read. {error}")
    flagged = tuple(finding.sentence for finding in report.findings if finding.sign_changes)
    return Digest(
        report.headline, counts_phrase(report), report.flags, flags_phrase(report), flagged
    )
