"""A manifest as commented YAML: written afresh, or amended in place."""

import io
import re
import textwrap
from collections.abc import Iterator, Sequence

import attrs
from ruamel.yaml import YAML

from stillruns.api import LeftOut, printable, redact, shorten
from stillruns_manifest.records import Entry, Manifest

_HEADER = "# How this artifact runs. `stillruns run .` follows it. Paths start from this folder.\n"
_MOST_LEFT_OUT = 20
_GUIDE = {
    "title": ("The artifact's name.", "title: My analysis"),
    "paper": ("The paper that it supports.", "paper: {doi: 10.1234/example, pdf: paper.pdf}"),
    "environment": (
        "The software that it needs. What is not stated here is detected.",
        'environment: {python: "3.11", requirements: requirements.txt, programs: [ffmpeg]}',
    ),
    "hardware": ("The least machine that it needs.", "hardware: {gpu: true, memory: 16 GB}"),
    "data": (
        "Data that is kept elsewhere.",
        "data: [{source: 'https://doi.org/10.1234/data', folder: data}]",
    ),
    "build": ("Steps that prepare for the analysis.", "build: [make]"),
    "steps": ("The analysis, in order. Nothing else is run.", "steps: [analysis.py]"),
    "quick": ("A short run, checked in place of `steps`.", "quick: [python analysis.py --small]"),
    "expected": ("What the run must write: files, folders or globs.", "expected: [results/]"),
    "tolerances": (
        "How far numbers may vary between runs.",
        "tolerances: [{path: results/*.csv, relative: 0.01}]",
    ),
    "claims": (
        "Numbers in the paper that the outputs should show.",
        "claims: [{text: Accuracy is 0.93, value: 0.93, output: results/table.csv}]",
    ),
}


def write(manifest: Manifest, reasons: Sequence[str], left_out: Sequence[LeftOut]) -> str:
    """Write a whole file. `reasons` has one entry for each build step and each planned step."""
    built = len(manifest.build)
    why = {"build": reasons[:built], "quick" if manifest.quick else "steps": reasons[built:]}
    stated = _plain(manifest)
    parts = [_HEADER + _dump({"version": manifest.version})]
    for key, value in stated.items():
        heading = _comment(_GUIDE[key][0]) if key in _GUIDE else ""
        parts.append(heading + _block(key, value, why.get(key, ())))
    if left_out:
        parts.append("# Left out of the plan:\n" + "".join(_left_out(left_out)))
    unstated = (_GUIDE[key] for key in _GUIDE if key not in stated)
    parts += [f"{_comment(heading)}# {example}\n" for heading, example in unstated]
    return "\n".join(parts)


def amend(text: str, old: Manifest, new: Manifest) -> str:
    """Replace only the top-level keys that differ, so that comments and layout survive."""
    before, after = _plain(old), _plain(new)
    for key in attrs.fields_dict(Manifest):
        if before.get(key) != after.get(key):
            text = _replace(text, key, _block(key, after[key], ()) if key in after else "")
    return text


def _replace(text: str, key: str, block: str) -> str:
    # A key's block ends with its last line that is indented or starts an item.
    pattern = rf"""(?im)^["']?{key}["']? *:.*\n(?:(?:(?:#.*)?\n)*(?:[ \t]|- ).*\n)*"""
    text = text if text.endswith("\n") else f"{text}\n"
    blocks = iter([block])
    amended, found = re.subn(pattern, lambda _: next(blocks, ""), text)
    return amended if found else f"{text}\n{block}"


def _block(key: str, value: object, reasons: Sequence[str]) -> str:
    if not isinstance(value, list) or not any(reasons):
        return _dump({key: value})
    pairs = zip(value, reasons, strict=True)
    items = (_comment(why, "  ") + _dump({key: [item]}).partition("\n")[2] for item, why in pairs)
    return f"{key}:\n{''.join(items)}"


def _left_out(left_out: Sequence[LeftOut]) -> Iterator[str]:
    gaps_first = sorted(left_out, key=lambda item: not item.is_analysis)
    for item in gaps_first[:_MOST_LEFT_OUT]:
        yield _comment(f"{item.command or item.path}: {item.reason}")
    if len(left_out) > _MOST_LEFT_OUT:
        yield _comment(
            f"and {len(left_out) - _MOST_LEFT_OUT} more, which `stillruns detect` lists."
        )


def _comment(text: str, indent: str = "") -> str:
    prefix = f"{indent}# "
    line = shorten(printable(redact(text))).translate({0xFFFE: None, 0xFFFF: None})
    return "".join(f"{prefix}{part}\n" for part in textwrap.wrap(line, 98 - len(indent)))


def _plain(entry: Entry) -> dict[str, object]:
    """Turn a record into what is written, leaving out each default."""
    stated: dict[str, object] = {}
    for field in attrs.fields(type(entry)):
        value = getattr(entry, field.name)
        if field.name != "line" and value != field.default and value != {}:
            stated[field.name] = _plain_value(value)
    if stated.get("install_project") == ["."]:
        stated["install_project"] = True
    return stated


def _plain_value(value: object) -> object:
    if isinstance(value, Entry):
        return _plain(value)
    if isinstance(value, tuple):
        return [_plain_value(item) for item in value]
    return dict(value) if isinstance(value, dict) else value


def _dump(data: dict[str, object]) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 1_000_000
    yaml.dump(data, stream)
    return stream.getvalue()
