"""Finds and runs shell scripts, Makefiles and Snakemake workflows."""

from stillruns.api import Detector, Runner, hookimpl


@hookimpl
def stillruns_detectors() -> list[Detector]:
    from stillruns_shell.detector import ShellDetector

    return [ShellDetector()]


@hookimpl
def stillruns_runners() -> list[Runner]:
    from stillruns_shell.runner import ShellRunner

    return [ShellRunner()]
