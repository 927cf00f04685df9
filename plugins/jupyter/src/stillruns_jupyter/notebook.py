"""Reading a notebook of format 3 or 4, keeping only its code and what dates it."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import frozen

from stillruns.api import FileIndex, UnreadableError, shorten

# Matplotlib names itself in a text chunk near the start of each PNG.
_MATPLOTLIB = re.compile(rb"(?i)matplotlib version ?(\d+\.\d+\.\d+)")


@frozen
class Notebook:
    cells: dict[int, str]
    """The code cells, by their place among all cells, from 1."""
    language: str
    language_version: str
    matplotlib: str | None
    escapes_unicode: bool

    @property
    def is_python(self) -> bool:
        return self.language.startswith(("python", "ipython"))

    def spell(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=self.escapes_unicode)[1:-1]


def read_notebook(files: FileIndex, path: str) -> Notebook:
    return files.parsed(path, _parse)


def _parse(files: FileIndex, path: str) -> Notebook:
    content = files.read_bytes(path, files.limits.notebook)
    try:
        return _from_json(json.loads(content), escapes_unicode=content.isascii())
    except json.JSONDecodeError as error:
        why = f"it is not valid JSON (line {error.lineno})"
        why = "it holds the markers of a merge conflict" if b"\n<<<<<<< " in content else why
        raise UnreadableError(f"{path} is not a readable notebook: {why}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        why = shorten(f"{type(error).__name__}: {error}", 100)
        raise UnreadableError(f"{path} is not laid out as a notebook ({why}).") from error


def _from_json(document: Any, *, escapes_unicode: bool) -> Notebook:
    sheets = document.get("worksheets") or [document]
    cells = [cell for sheet in sheets for cell in sheet["cells"]]
    code = {number: cell for number, cell in enumerate(cells, 1) if cell["cell_type"] == "code"}
    metadata = document.get("metadata") or {}
    info, kernel = metadata.get("language_info") or {}, metadata.get("kernelspec") or {}
    # Format 3 ended before Python 3 was in common use.
    version = info.get("version") or ("2.7" if "worksheets" in document else "")
    return Notebook(
        {n: "".join(cell.get("source") or cell.get("input") or "") for n, cell in code.items()},
        str(kernel.get("language") or info.get("name") or "python").lower(),
        str(version),
        next((found for cell in code.values() for found in _matplotlib_versions(cell)), None),
        escapes_unicode,
    )


def _matplotlib_versions(cell: Any) -> Iterator[str]:
    for output in cell.get("outputs") or ():
        image = output.get("data", {}).get("image/png") or ""
        start = "".join("".join(image[:500])[:500].split())[:400]
        with suppress(ValueError):
            if match := _MATPLOTLIB.search(base64.b64decode(start)):
                yield match[1].decode()
