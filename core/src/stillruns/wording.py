"""The words that every form of the report uses, as plain text."""

from collections import Counter
from collections.abc import Iterable, Mapping

from stillruns.records.execution import Blame, Blocker
from stillruns.records.report import Report, StepResult, Verdict
from stillruns.text import count
from stillruns.units import format_seconds

VERDICTS: Mapping[Verdict, str] = {
    "fetch-failed": "Could not be fetched",
    "not-run": "Inspected, not run",
    "nothing-to-run": "Nothing to run",
    "runs": "Runs as submitted",
    "runs-with-remedies": "Runs only with remedies",
    "tool-error": "Could not be checked",
    "needs-more": "Needs more than this check had",
    "partly-runs": "Runs in part",
    "fails": "Does not run",
}
BLAMES: Mapping[Blame, str] = {
    "artifact": "The fault is in the artifact.",
    "tool": "The fault is in stillruns or its host, not in the artifact.",
    "resources": "It needs something that this check did not have, which is not a fault.",
}
REMEDIES = "stillruns departed from the artifact as submitted in these ways, on a working copy."
BADGES = "Only availability is decided by the machine. A candidate is for a person to decide."

_LABELS = {
    "install": "Installation failed",
    "api-drift": "A library has changed",
    "code-error": "Error in the code",
    "network": "Needs the network",
    "hardware": "Needs other hardware",
    "interactive": "Needs a person",
    "limit": "Reached a limit",
    "pass": "Passed",
    "fail": "Failed",
    "timeout": "Timed out",
}
_SCORES = {"rrs": "RRS", "ros": "ROS", "rcs": "RCS", "fair": "FAIR"}


def label(name: str) -> str:
    """Put a cause, a status or a kind into words. Plugins may coin their own."""
    return _LABELS.get(name) or name.replace("-", " ").capitalize()


def place(path: str | None, line: int | None = None, cell: int | None = None) -> str:
    """Write `run.py:12`, or `plots.ipynb, cell 3, line 2`. With no path there is no place."""
    if not path:
        return ""
    if cell is None:
        return path if line is None else f"{path}:{line}"
    return f"{path}, cell {cell}" + ("" if line is None else f", line {line}")


def seen(blocker: Blocker) -> str:
    return "Observed in this check." if blocker.observed else "Seen in the code, not in a run."


def step_status(step: StepResult) -> str:
    remedied = step.status == "pass" and step.remedied
    return "Passed, with remedies" if remedied else label(step.status)


def step_facts(step: StepResult) -> list[str]:
    facts = [
        "Prepares for other steps" if step.role == "build" else "",
        step.progress,
        "" if step.seconds is None else format_seconds(step.seconds),
        f"limit {format_seconds(step.timeout)}" if step.timeout else "",
        f"exit status {step.exit_code}" if step.exit_code else "",
        count(step.attempts, "attempt") if step.attempts > 1 else "",
    ]
    return [fact for fact in facts if fact]


def tally(names: Iterable[str]) -> str:
    """Write `2 passed, 1 failed`."""
    return ", ".join(f"{n} {label(name).lower()}" for name, n in Counter(names).most_common())


def source_facts(report: Report) -> list[tuple[str, str]]:
    source = report.source
    facts = [
        ("Source", source.reference),
        ("Identifier", source.identifier),
        ("Version date", source.date),
        ("Licence", source.license),
    ]
    return [(name, value) for name, value in facts if value]


def score_facts(report: Report) -> list[tuple[str, str]]:
    """List what was scored. A score that was not checked is left out, never shown as zero."""
    scores = {name: getattr(report.scores, key) for key, name in _SCORES.items()}
    facts = [(name, f"{value:.0f} of 100") for name, value in scores.items() if value is not None]
    if (risk := report.forecast.risk) is not None:
        cause = f" ({label(report.forecast.cause).lower()})" if report.forecast.cause else ""
        facts.append(("Forecast risk", f"{risk:.0%}{cause}"))
    return facts


def colophon(report: Report) -> str:
    parts = [
        f"Checked by stillruns {report.version}".strip(),
        report.started and f"started {report.started}",
        f"took {format_seconds(report.seconds)}" if report.seconds else "",
        "with remedies turned off" if report.as_is else "",
    ]
    return ", ".join(filter(None, parts)) + "."
