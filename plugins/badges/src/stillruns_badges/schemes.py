"""The shape of a file in config/badges/."""

from collections.abc import Mapping
from typing import Literal

from attrs import field, fields, frozen

Check = Literal[
    "retrieved",
    "archived",
    "identifier",
    "license",
    "runs",
    "results",
    "declared",
    "agreement",
    "person",
]
_TAKEN_BY: Mapping[str, tuple[Check, ...]] = {
    "accept": ("identifier", "license"),
    "provisional": ("identifier", "archived"),
    "allow_remedies": ("runs",),
    "every_step": ("results",),
    "share": ("agreement",),
    "findings": ("person",),
}


@frozen
class Rule:
    """One criterion: the check that tests it, and that check's parameters."""

    text: str
    check: Check
    advice: str = ""
    advisory: bool = False
    """True for a criterion that is shown, and has no say in the status."""
    enabled: bool = True
    accept: tuple[str, ...] = ()
    provisional: tuple[str, ...] = ()
    allow_remedies: bool = True
    every_step: bool = False
    share: float = 1.0
    findings: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        for name, checks in _TAKEN_BY.items():
            is_set = getattr(self, name) != getattr(fields(Rule), name).default
            if is_set and self.check not in checks:
                raise ValueError(f"the check {self.check!r} does not take {name!r}")
        if self.check == "identifier" and not self.accept:
            raise ValueError("'accept' must list at least one kind of identifier")
        if self.share > 1:
            raise ValueError("'share' must be at most 1")


@frozen
class BadgeRules:
    name: str
    criteria: dict[str, Rule] = field(hash=False)
    requires: tuple[str, ...] = ()
    enabled: bool = True


@frozen
class Scheme:
    name: str
    version: str
    badges: dict[str, BadgeRules] = field(hash=False)
    enabled: bool = True

    def __attrs_post_init__(self) -> None:
        self.in_order()

    def in_order(self) -> list[str]:
        """List the enabled badges, each after those that it requires."""
        pending = {key: badge for key, badge in self.badges.items() if badge.enabled}
        for key, badge in pending.items():
            if absent := [name for name in badge.requires if name not in pending]:
                raise ValueError(f"{key!r} requires {absent[0]!r}, which is not an enabled badge")
        order: list[str] = []
        while pending:
            ready = [key for key, badge in pending.items() if set(badge.requires) <= set(order)]
            if not ready:
                raise ValueError(f"the prerequisites of {', '.join(pending)} form a loop")
            order.append(ready[0])
            del pending[ready[0]]
        return order
