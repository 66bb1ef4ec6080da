"""Whether a claim is true of the results, and whether it is safe to quote."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from seedtui.analysis import Finding, Report
from seedtui.analysis.digits import number
from seedtui.claims.parsing import Claim
from seedtui.claims.quantities import Actual, actual_value
from seedtui.errors import SeedtuiError

_RELATIONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
# A spread of 0.0515 is 0.051499999999999 as a float, and must still tie with 0.051 and 0.052.
_SIGNIFICANT_DIGITS = 12


@dataclass(frozen=True)
class Outcome:
    claim: str
    actual: str
    passed: bool
    sign_changes: bool = False
    unsettled: bool = False
    warning: str = ""

    def fails(self, fail_on: Sequence[str] = ()) -> bool:
        doubts = {"sign-change": self.sign_changes, "unsettled": self.unsettled}
        return not self.passed or any(doubts[name] for name in fail_on)


def check_claim(report: Report, claim: Claim) -> Outcome:
    try:
        actual = actual_value(report, claim)
    except SeedtuiError as error:
        raise SeedtuiError(f"Cannot check {claim.text!r}: {error}") from None
    passed, shown = (_of_number if claim.quantity else _of_models)(report, claim, actual)
    finding = actual.finding
    if finding is None or not passed:
        return Outcome(claim.text, shown, passed)
    unsettled = finding.verdict not in ("holds", "on_average")
    warns = finding.sign_changes or (unsettled and finding.comparison is not None)
    return Outcome(
        claim.text, shown, True, finding.sign_changes, unsettled, _warning(finding) * warns
    )


def check_findings(report: Report) -> Iterator[Outcome]:
    """With no claims, each of the report's findings stands as one."""
    for finding in report.findings:
        if finding.verdict != "undefined":
            yield Outcome(
                claim=finding.title,
                actual=number(finding.estimate, finding.decimals),
                passed=True,
                sign_changes=finding.sign_changes,
                unsettled=finding.verdict not in ("holds", "on_average"),
                warning=_warning(finding) * finding.sign_changes,
            )


def _of_number(report: Report, claim: Claim, actual: Actual) -> tuple[bool, str]:
    if actual.value is None:
        return False, number(None, 0)
    value, decimals = actual.value, actual.decimals
    if claim.is_percent and not _is_percentage(report, actual.in_unit_of):
        value, decimals = 100 * value, decimals - 2
    exact = Decimal(f"{value:.{_SIGNIFICANT_DIGITS}g}")
    last_digit = int(claim.printed.as_tuple().exponent)
    if claim.relation == "=":
        passed = abs(exact - claim.printed) <= Decimal(5).scaleb(last_digit - 1)
    else:
        passed = _RELATIONS[claim.relation](exact, claim.printed)
    if claim.quantity != "n":
        decimals = max(decimals, min(1 - last_digit, _SIGNIFICANT_DIGITS))
    # A bound that fails by a hair must not seem to be met.
    while (
        decimals < _SIGNIFICANT_DIGITS
        and claim.relation != "="
        and exact != claim.printed
        and (abs(exact - claim.printed) <= Decimal(5).scaleb(-decimals - 1))
    ):
        decimals += 1
    return passed, number(value, max(decimals, 0)) + "%" * claim.is_percent


def _of_models(report: Report, claim: Claim, actual: Actual) -> tuple[bool, str]:
    if actual.value is None or actual.in_unit_of is None:
        return False, number(None, 0)
    metric = report.scores.roles.metric(actual.in_unit_of)
    lower_is_better = metric.direction == "lower"
    lead = -actual.value if lower_is_better else actual.value
    shown = f"{number(actual.value, actual.decimals, signed=True)} {metric.words}"
    return _RELATIONS[claim.relation](lead, 0), shown + " (lower is better)" * lower_is_better


def _is_percentage(report: Report, metric: str | None) -> bool:
    """Scores that run past 1 are taken to be written as percentages already."""
    return metric is not None and bool(report.trials[metric].abs().max() > 1 + 1e-6)


def _warning(finding: Finding) -> str:
    opening = f"sign changes across {finding.across}" if finding.sign_changes else "not settled"
    return f"{opening}. {finding.sentence}"
