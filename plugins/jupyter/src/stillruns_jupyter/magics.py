"""IPython's additions to Python: a cell as plain code, and what its magics ask for."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

_MAGIC_LINE = re.compile(r"([ \t]*+)(?:([\w, ]*+)= *+)?(![^=].*|%[A-Za-z].*)")
_HELP_LINE = re.compile(r"[ \t]*+(\?\??[\w.]+|[\w.]+\?\??)[ \t]*")
_WRAPS_PYTHON = ("time", "timeit", "capture", "prun")
_INSTALL = re.compile(
    r"(?m)^[ \t]*[!%]?(?:(?:\{sys\.executable\}|python3?) +-m +)?pip3? +install +([^\n|&;#]+)"
)
_TAKES_A_VALUE = ("-r", "-c", "-e", "-i", "-f", "-t", "--index-url", "--extra-index-url")
_BUILT_IN_EXTENSIONS = ("autoreload", "storemagic")


def plain_python(cell: str) -> str:
    """Put Python in the place of each magic, line for line."""
    lines = cell.split("\n")
    first = next((line for line in lines if line.strip()), "")
    if first.startswith("%%"):
        if first[2:].partition(" ")[0] not in _WRAPS_PYTHON:
            return ""
        lines[lines.index(first)] = ""
    plain, depth, continued = [], 0, False
    for line in lines:
        magic = _MAGIC_LINE.fullmatch(line) if depth <= 0 else None
        if continued or _HELP_LINE.fullmatch(line) or (_INSTALL.match(line) and not magic):
            plain.append("")
        elif magic:
            plain.append(magic[1] + (f"{magic[2]}= None" if magic[2] else _standing_for(magic[3])))
        else:
            plain.append(line)
            code = line.partition("#")[0]
            depth = max(depth + sum(map(code.count, "([{")) - sum(map(code.count, ")]}")), 0)
        continued = (continued or bool(magic)) and line.endswith("\\")
    return "\n".join(plain)


def _standing_for(magic: str) -> str:
    name, _, rest = magic.partition(" ")
    rest = rest.strip()
    if name in ("%matplotlib", "%pylab"):
        return "import matplotlib"
    if name in ("%load_ext", "%reload_ext") and re.fullmatch(r"[\w.]+", rest):
        return "pass" if rest in _BUILT_IN_EXTENSIONS else f"import {rest}"
    if name == "%cd":
        return "chdir()"
    return rest if name == "%time" and rest and rest[0] not in "!%" else "pass"


def installs(cell: str) -> Iterator[tuple[str, int]]:
    """Find the packages of `!pip install` lines, each with its line."""
    for match in _INSTALL.finditer(cell):
        with suppress(ValueError):
            words = shlex.split(match[1])
            for before, word in zip(["", *words], words, strict=False):
                if not word.startswith("-") and before not in _TAKES_A_VALUE:
                    yield word, cell.count("\n", 0, match.start()) + 1


def files_run(cell: str) -> Iterator[str]:
    pattern = r"""(?m)^[ \t]*(?:%run|!python3?|!bash|!sh) +(?:-\w+ +)*['"]?([^\s'"]+)"""
    return (match[1] for match in re.finditer(pattern, cell))


def runs_commands(cell: str) -> bool:
    """Say whether a cell has shell lines, other than installs, whose failure raises nothing."""
    lines = re.findall(r"(?m)^[ \t]*(?:\w+ *= *)?(?:!|%cd |%run ).*", cell)
    return any(not re.search(r"\b(pip3?|conda|apt|apt-get|nvidia-smi|jupyter)\b", x) for x in lines)
