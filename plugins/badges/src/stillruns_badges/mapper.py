"""From the results of a badge's criteria to its status."""

from collections.abc import Iterable

from stillruns.api import Badge, BadgeMapper, BadgeStatus, Criterion, Report
from stillruns_badges.checks import CHECKS, Judgement, remedy_notice
from stillruns_badges.schemes import Rule, Scheme

Tested = list[tuple[Rule, Criterion]]

_ABOUT_THE_SOURCE = frozenset({"retrieved", "archived", "identifier", "license"})
_PREREQUISITE: dict[BadgeStatus, Judgement] = {
    "granted": ("met", "is granted"),
    "candidate": ("for-a-person", "is a candidate"),
    "not-met": ("not-met", "is not met"),
    "not-evaluated": ("not-checked", "was not evaluated"),
}


class SchemeMapper(BadgeMapper):
    def __init__(self, name: str, scheme: Scheme) -> None:
        self.name = name
        self._scheme = scheme

    def badges(self, report: Report) -> Iterable[Badge]:
        judged: dict[str, Badge] = {}
        for key in self._scheme.in_order():
            required = [judged[name] for name in self._scheme.badges[key].requires]
            judged[key] = self._judge(key, required, report)
        return [judged[key] for key in self._scheme.badges if key in judged]

    def _judge(self, key: str, required: list[Badge], report: Report) -> Badge:
        rules = self._scheme.badges[key]
        tested = [(rule, _test(rule, report)) for rule in rules.criteria.values() if rule.enabled]
        deciding = [(rule, criterion) for rule, criterion in tested if not rule.advisory]
        prerequisites = [_prerequisite(badge) for badge in required]
        availability = _is_availability(key, deciding)
        status = _status([*prerequisites, *(c for _, c in deciding)], availability)
        measured = [c for rule, c in deciding if rule.check != "person"]
        reasons = _reasons(status, [*prerequisites, *measured])
        if status == "candidate" and not availability and report.verdict == "runs-with-remedies":
            reasons.insert(0, remedy_notice(report))
        return Badge(
            id=f"{self.name}-{key}",
            name=rules.name,
            status=status,
            scheme=f"{self._scheme.name} {self._scheme.version}",
            reasons=tuple(dict.fromkeys(reasons)),
            criteria=(*prerequisites, *(criterion for _, criterion in tested)),
            advice=_advice(deciding),
        )


def _test(rule: Rule, report: Report) -> Criterion:
    return Criterion(rule.text, *CHECKS[rule.check](report, rule))


def _prerequisite(badge: Badge) -> Criterion:
    result, state = _PREREQUISITE[badge.status]
    return Criterion(f"It qualifies for {badge.name}.", result, f"{badge.name} {state}.")


def _is_availability(key: str, deciding: Tested) -> bool:
    """No scheme can opt in to a grant: both the badge's key and its checks must qualify."""
    checks = {rule.check for rule, _ in deciding}
    return key.split("-")[0] == "available" and "identifier" in checks <= _ABOUT_THE_SOURCE


def _status(criteria: list[Criterion], may_grant: bool) -> BadgeStatus:
    results = {criterion.result for criterion in criteria}
    if "not-met" in results:
        return "not-met"
    if "not-checked" in results or "met" not in results:
        return "not-evaluated"
    return "granted" if may_grant and results == {"met"} else "candidate"


def _reasons(status: BadgeStatus, criteria: list[Criterion]) -> list[str]:
    """Give the evidence that settled the status."""
    if status == "not-met":
        return [c.evidence for c in criteria if c.result == "not-met"]
    if status == "not-evaluated":
        unchecked = [c for c in criteria if c.result == "not-checked"][:1]
        return [c.evidence for c in unchecked or criteria] or ["Only a person can assess this."]
    return [c.evidence for c in criteria]


def _advice(deciding: Tested) -> str:
    lacking = (rule.advice for rule, c in deciding if c.result in ("not-met", "for-a-person"))
    return " ".join(dict.fromkeys(filter(None, lacking)))
