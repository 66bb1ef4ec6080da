"""A finding in words."""

from seedtui.analysis.finding import Finding


def title_of(finding: Finding) -> str:
    return finding.title


def sentence_of(finding: Finding) -> str:
    return finding.sentence


def remarks_on(finding: Finding) -> list[str]:
    """The sentences that follow the main one."""
    return list(finding.remarks)
