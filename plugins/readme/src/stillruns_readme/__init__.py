"""Plans the commands that a README gives."""

from stillruns.api import Detector, hookimpl


@hookimpl
def stillruns_detectors() -> list[Detector]:
    from stillruns_readme.detector import ReadmeDetector

    return [ReadmeDetector()]
