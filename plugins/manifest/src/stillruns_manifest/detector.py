"""The detector. It imports the readers only when the tree has a manifest."""

from collections.abc import Iterator, Mapping

from stillruns.api import Detection, Detector, FileIndex, Plan, Survey
from stillruns_manifest.names import OWN_NAME, candidates, near_misses


class ManifestDetector(Detector):
    name = "manifest"
    priority = 90

    def detect(self, files: FileIndex, survey: Survey) -> Iterator[Detection]:
        if not candidates(files):
            yield from near_misses(files)
            return
        from stillruns_manifest.loading import load
        from stillruns_manifest.stating import state

        manifest, notes = load(files)
        stated = list(state(manifest, notes, files)) if manifest else []
        yield from notes.findings
        yield from stated

    def restate(
        self, plan: Plan, files: FileIndex, declared: Mapping[str, str]
    ) -> Mapping[str, str]:
        from stillruns_manifest.restating import render_manifest

        return {OWN_NAME: render_manifest(plan, files, declared)}
