"""From a plan to the manifest that states it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from attrs import evolve

from stillruns.api import FileIndex, Plan, Seconds, Step, UnreadableError
from stillruns_manifest.loading import load, read_text
from stillruns_manifest.names import OWN_NAME, candidates
from stillruns_manifest.notes import Notes
from stillruns_manifest.records import EnvironmentEntry, Folders, Manifest, StepEntry
from stillruns_manifest.steps import StepMaker
from stillruns_manifest.writing import amend, write


def render_manifest(plan: Plan, files: FileIndex, declared: Mapping[str, str]) -> str:
    """Write a stillruns.yml for the plan, keeping all else that the tree's manifest says."""
    old, notes = load(files)
    new, reasons = _with_steps(old or Manifest(), plan, files)
    new = evolve(new, environment=_environment(new.environment, plan, declared))
    if old and any(c.path == notes.path and c.format == "stillruns" for c in candidates(files)):
        text = amend(files.text(notes.path), old, new)
        # Text in an unusual style, such as JSON, cannot be amended in place.
        with suppress(UnreadableError):
            if read_text(text, "stillruns", Notes(OWN_NAME)) == new:
                return text
    return write(new, reasons, plan.left_out)


def _with_steps(old: Manifest, plan: Plan, files: FileIndex) -> tuple[Manifest, list[str]]:
    """Return the manifest with the plan's steps, and the reason for each step."""
    maker = StepMaker(Notes(OWN_NAME), files, old.variables)
    shared = maker.notes.all_inside(old.expected)
    listed = [*(evolve(entry, role="build") for entry in old.build), *(old.quick or old.steps)]
    gists = [_gist(maker.make(entry), shared) for entry in listed]
    unclaimed = list(zip(listed, gists, strict=True))
    entries, reasons = [], []
    for step in (planned.step for planned in plan.steps):
        gist = _gist(step, shared)
        same = next((n for n, (_, other) in enumerate(unclaimed) if other == gist), None)
        entries.append(_entry(step, maker, shared) if same is None else unclaimed.pop(same)[0])
        reasons.append("" if step.basis == "manifest" else step.reason)
    # Dropping a step that cannot be run would hide a gap in the analysis.
    for place in (place for place, gist in enumerate(gists) if gist is None):
        entries.insert(place, listed[place])
        reasons.insert(place, "")
    first = next((n for n, entry in enumerate(entries) if entry.role != "build"), len(entries))
    build, run = tuple(evolve(e, role=None) for e in entries[:first]), tuple(entries[first:])
    new = evolve(old, quick=run) if old.quick else evolve(old, steps=run)
    return evolve(new, build=build), reasons


def _gist(step: object, shared: tuple[str, ...]) -> object:
    """Reduce a step to what decides how it runs and is judged."""
    if not isinstance(step, Step):
        return None
    what = step.command if step.runner == "shell" else (step.path, step.arguments)
    expected = set(step.expected) - set(shared)
    return step.runner, what, step.folder, dict(step.variables), step.role, expected, step.timeout


def _entry(step: Step, maker: StepMaker, shared: tuple[str, ...]) -> StepEntry:
    """Choose the plainest entry that reads back as the step, down to its command if one does."""
    common = StepEntry(
        variables={k: v for k, v in step.variables.items() if maker.variables.get(k) != v},
        timeout=Seconds(step.timeout) if step.timeout else None,
        expected=tuple(path for path in step.expected if path not in shared),
        resources=tuple(dict.fromkeys(n.value for n in step.needs if n.kind == "resource")),
        role="build" if step.role == "build" else None,
    )
    forms = list(_forms(step, common))
    made = [(form, maker.make(form)) for form in forms]
    same = [(form, back) for form, back in made if _gist(back, shared) == _gist(step, shared)]
    exact = [(form, back) for form, back in same if back.command == step.command]
    return (exact or same)[0][0] if same else forms[-1]


def _forms(step: Step, common: StepEntry) -> Iterator[StepEntry]:
    as_file = evolve(common, file=step.path, arguments=step.arguments)
    as_command = evolve(
        common, command=step.command, folder="" if step.folder == "." else step.folder
    )
    yield as_file
    yield evolve(as_file, folder=step.folder)
    yield as_command
    if step.runner == "shell":
        yield evolve(as_command, runner="shell")
    else:
        yield evolve(as_file, runner=step.runner, folder=step.folder)


def _environment(
    old: EnvironmentEntry, plan: Plan, declared: Mapping[str, str]
) -> EnvironmentEntry:
    projects = old.install_project or Folders(_in_every_stack(plan, "project"))
    requirements, conda_file = declared.get("requirements-file"), declared.get("environment-file")
    # A declared file is the whole list of packages, and older pins could contradict it.
    return evolve(
        old,
        python=declared.get("python") or old.python,
        requirements=requirements or old.requirements or _only(plan, "requirements-file"),
        conda_file=conda_file or old.conda_file or _only(plan, "environment-file"),
        pypi=() if requirements else old.pypi,
        conda=() if conda_file else old.conda,
        install_project=projects,
    )


def _in_every_stack(plan: Plan, kind: str) -> tuple[str, ...]:
    """List the values that may be stated for the whole artifact without changing any stack."""
    stated = [{need.value for need in s.needs if need.kind == kind} for s in plan.stacks]
    return tuple(sorted(set.intersection(*stated))) if stated else ()


def _only(plan: Plan, kind: str) -> str:
    values = _in_every_stack(plan, kind)
    return values[0] if len(values) == 1 else ""
