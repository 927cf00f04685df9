import pytest

from stillruns.api import Blocker, Remedy, Report, Source, StepResult
from stillruns.verdicts import feedback_of, verdict_of


def report(statuses, blames=(), remedies=()):
    steps = (
        StepResult(
            "a", "a", status.removeprefix("build "), role="build" if " " in status else "analysis"
        )
        for status in statuses
    )
    blockers = (Blocker("cause", blame, f"About {blame}.", "A fix.", "a.py", 3) for blame in blames)
    return Report(1, "fails", Source("."), "", (*steps,), (*blockers,), remedies)


@pytest.mark.parametrize(
    ("statuses", "blames", "verdict"),
    [
        ([], [], "nothing-to-run"),
        ([], ["resources"], "needs-more"),
        (["pass", "pass"], [], "runs"),
        (["pass", "skipped"], ["tool"], "tool-error"),
        (["pass", "timeout"], ["resources"], "needs-more"),
        (["pass", "fail", "fail"], ["resources", "artifact"], "partly-runs"),
        (["fail"], ["artifact"], "fails"),
        (["build pass", "fail"], ["artifact"], "fails"),
    ],
)
def test_the_first_verdict_that_applies(statuses, blames, verdict):
    assert verdict_of(report(statuses, blames)) == verdict


def test_a_pass_with_a_remedy_is_not_a_pass_as_submitted():
    assert verdict_of(report(["pass"], remedies=(Remedy("path", "."),))) == "runs-with-remedies"


def test_authors_are_not_told_to_fix_our_faults():
    feedback = feedback_of(report(["fail", "fail"], ["artifact", "tool"]))
    assert "- a.py:3: About artifact. A fix." in feedback
    assert "About tool" not in feedback
