"""Whether a claim is true of the results, and whether it is safe to quote."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from seedtui.analysis import Finding, Report
from seedtui.analysis.balance import means_disagree, uneven_failures
from seedtui.analysis.comparisons import unpartnered
from seedtui.analysis.digits import listed, named, number
from seedtui.claims.parsing import Claim, as_typed
from seedtui.claims.quantities import Actual, actual_value, differences
from seedtui.claims.units import holds_percentages
from seedtui.errors import SeedtuiError

_RELATIONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
# A spread of 0.0515 is 0.051499999999999 as a float, and must still tie with 0.051 and 0.052.
_SIGNIFICANT_DIGITS = 12
_DIRECTIONS = {"higher": "higher is better", "lower": "lower is better", "neither": "no better end"}


@dataclass(frozen=True)
class Outcome:
    claim: str
    actual: str
    passed: bool
    sign_changes: bool = False
    unsettled: bool = False
    warnings: tuple[str, ...] = ()

    def fails(self, fail_on: Sequence[str] = ()) -> bool:
        doubts = {"sign-change": self.sign_changes, "unsettled": self.unsettled}
        return not self.passed or any(doubts[name] for name in fail_on)


def check_claim(report: Report, claim: Claim) -> Outcome:
    try:
        actuals = [actual_value(report, claim)] if claim.quantity else differences(report, claim)
        if claim.printed_sd is not None:
            passed, shown = _of_mean_and_sd(report, claim, claim.printed_sd, actuals[0])
        elif claim.quantity:
            passed, shown = _of_number(report, claim, actuals[0])
        else:
            passed, shown = _of_models(report, claim, actuals)
    except SeedtuiError as error:
        raise SeedtuiError(f"Cannot check {claim.text!r}: {error}") from None
    findings = [actual.finding for actual in actuals if actual.finding]
    unequal = [text for finding in findings for text in _unequal_terms(report, finding)]
    doubted = [f for f in findings if passed and (f.sign_changes or _is_unsettled(f))]
    warnings = [_warning(f) for f in doubted if f.sign_changes or f.comparison][:1]
    return Outcome(
        claim=claim.text,
        actual=shown,
        passed=passed,
        sign_changes=any(finding.sign_changes for finding in doubted),
        unsettled=any(map(_is_unsettled, doubted)),
        warnings=tuple(dict.fromkeys([*warnings, *unequal])),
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
                unsettled=_is_unsettled(finding),
                warnings=(_warning(finding),) * finding.sign_changes,
            )


def _of_number(report: Report, claim: Claim, actual: Actual) -> tuple[bool, str]:
    if actual.value is None:
        return False, number(None, 0)
    value, decimals = actual.value, actual.decimals
    unit = actual.in_unit_of
    if claim.is_percent and not (unit and holds_percentages(report, unit)):
        value, decimals = 100 * value, decimals - 2
    exact = Decimal(f"{value:.{_SIGNIFICANT_DIGITS}g}")
    last_digit = int(claim.printed.as_tuple().exponent)
    if claim.relation == "=":
        passed = abs(exact - claim.printed) <= Decimal(5).scaleb(last_digit - 1)
    else:
        passed = _RELATIONS[claim.relation](exact, claim.printed)
        may_be_percent = unit and report.scores.roles.metric(unit).from_percent
        as_percent = _RELATIONS[claim.relation](100 * exact, claim.printed)
        if may_be_percent and not claim.is_percent and passed != as_percent:
            raise SeedtuiError(
                f"{unit} was written with % signs, so the bound may mean {claim.printed:f}% or "
                f"{claim.printed.scaleb(2):f}%. Write the one that you mean."
            )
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


def _of_mean_and_sd(report: Report, claim: Claim, sd: Decimal, actual: Actual) -> tuple[bool, str]:
    mean_passed, mean_shown = _of_number(report, claim, actual)
    sd_passed, sd_shown = _of_number(
        report, replace(claim, printed=sd), replace(actual, value=actual.sd)
    )
    over = "seeds" if report.one_draw or "draw" in claim.keywords else "draws"
    return mean_passed and sd_passed, f"{mean_shown} ± {sd_shown} (SD over {over})"


def _of_models(report: Report, claim: Claim, actuals: Sequence[Actual]) -> tuple[bool, str]:
    true_on: list[str] = []
    false_on: list[str] = []
    shown = []
    for actual in actuals:
        if actual.value is None or actual.in_unit_of is None:
            continue
        metric = report.scores.roles.metric(actual.in_unit_of)
        lead = -actual.value if metric.direction == "lower" else actual.value
        (true_on if _RELATIONS[claim.relation](lead, 0) else false_on).append(metric.name)
        value = number(actual.value, actual.decimals, signed=True)
        shown.append(f"{value} {metric.words} ({_DIRECTIONS[metric.direction]})")
    if true_on and false_on:
        raise SeedtuiError(
            f"it is true on {listed(true_on)}, and false on {listed(false_on)}. Add on METRIC, "
            f"as in: {claim.text} on {as_typed(true_on[0])}"
        )
    return bool(true_on), listed(shown, 2) or number(None, 0)


def _unequal_terms(report: Report, finding: Finding) -> Iterator[str]:
    """What a difference between two models leaves out."""
    if finding.comparison is None:
        return
    left_out = [seeds] if (seeds := unpartnered([finding.comparison])) else []
    if not report.one_draw and len(draws := finding.effects.draws[finding.effects.n == 0]):
        left_out.append(named("draw", *draws))
    if left_out:
        text = f"only shared trials count. Left out for want of a partner: {'; '.join(left_out)}."
        if means_disagree(finding, report.overall):
            words = report.words(finding.metrics[0])
            text += f" Over all their trials, the means of {words} are in the other order."
        yield text
    if failures := uneven_failures(report.trials, [finding.models]):
        yield failures


def _is_unsettled(finding: Finding) -> bool:
    return finding.verdict not in ("holds", "on_average")


def _warning(finding: Finding) -> str:
    opening = f"sign changes across {finding.across}" if finding.sign_changes else "not settled"
    return f"{opening}. {finding.sentence}"
