"""Reads and writes manifests that state how an artifact runs."""

from stillruns.api import Detector, hookimpl


@hookimpl
def stillruns_detectors() -> list[Detector]:
    from stillruns_manifest.detector import ManifestDetector

    return [ManifestDetector()]
