"""A file or folder that is not where the code looks for it."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from stillruns.api import (
    WORK,
    Diagnosis,
    FetchError,
    Mend,
    Remedy,
    is_archive,
    join,
    list_archive,
    parent,
    shorten,
)
from stillruns_python.diagnosis.case import Case, diagnosis
from stillruns_python.diagnosis.matching import Match, best_matches, is_foreign, parts_of, slashed
from stillruns_python.diagnosis.rewriting import literals, moving, rewrite

_QUOTED = r"""[bu]?['"](.+?)['"](?:\W|$)"""
_PATHS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"non-existent directory: {_QUOTED}",
        rf"(?:No such file or directory|No such file|Read-only file system|Not a directory)"
        rf"[:.,]? {_QUOTED}",
        rf"(?:Permission denied|[Uu]nable to (?:\w+ )?(?:open|create) file .{{0,40}}name =)"
        rf":? {_QUOTED}",
        rf"(?:File|Path|Directory|file|path|directory|folder):? {_QUOTED}.{{0,12}}(?:not|n't) ",
        r"No such file: (\S.*)",
        r"File (\S.*?) does not exist",
        r"^(\S.*?) not found\.$",
        r"^(\S[^:]*): No such file or directory",
        r"No file or directory found at (\S+)",
        rf"(?i)(?:not find|not found|not exist|not open|missing).{{0,30}}? {_QUOTED}",
    )
)
_ABOUT_FILES = re.compile(
    r"(?i)no such file|non-existent directory|read-only file system|(file|path|director|folder)"
    r".{0,200}(not found|not exist)|not find (the )?file"
)
_WRITING = re.compile(
    r"savefig|\.save\w*\(|\.to_\w+\(|imwrite|imsave|\.dump\(|\.write_\w+\(|ExcelWriter|mkdir"
    r"""|makedirs|open\(.*['"][wa]b?\+?['"]|File\(.*['"][wa]['"]|to create file"""
)
_WRITING_FRAME = re.compile(r"in (\w+\.)?(savefig|print_figure|to_csv|makedirs|save|imsave)\b")
_READING = re.compile(r"read_\w+\(|load\w*\(|imread")
_FILE_ERRORS = ("FileNotFoundError", "IOError", "OSError", "NotADirectoryError", "PermissionError")
_MOST_ARCHIVES = 20
_RELATIVE = "Use a path that is relative to the artifact, with `/` and the file's own letter case."


def missing_file(case: Case) -> Diagnosis | None:
    failure = case.failure
    if failure.kind not in _FILE_ERRORS and not _ABOUT_FILES.search(failure.message):
        return None
    if not (wanted := _wanted_path(failure.message)):
        return (
            _absent(case, "", f"An input is absent: {shorten(failure.message)}", [])
            if failure.kind == "FileNotFoundError"
            else None
        )
    wanted = _from_step_folder(wanted, case)
    if "non-existent directory" in failure.message:
        return _nowhere_to_write(case, wanted)
    if _is_writing(case, wanted):
        return _nowhere_to_write(case, posixpath.dirname(slashed(wanted).rstrip("/")))
    return _not_found(case, wanted)


def _is_writing(case: Case, wanted: str) -> bool:
    """Judge by the innermost frames, which show what any library was doing, and by the line."""
    accesses = (access for analysis in case.analyses() for access in analysis.accesses)
    known = {access.writes for access in accesses if slashed(access.path) == slashed(wanted)}
    line = case.failing_code.partition("\n")[0]
    if len(known) == 1 or _READING.search(line):
        return known == {True}
    return bool(_WRITING.search(line) or _WRITING_FRAME.search(case.failure.text))


def _wanted_path(message: str) -> str | None:
    found = (pattern.search(message[:1000]) for pattern in _PATHS)
    return next((match[1].replace("\\\\", "\\") for match in found if match), None)


def _from_step_folder(path: str, case: Case) -> str:
    """Some libraries make the path absolute before they report it."""
    if not path.startswith(f"{WORK}/"):
        return path.replace("/tmp/home", "~", 1) if path.startswith("/tmp/home/") else path
    return posixpath.relpath(path, f"{WORK}/{case.attempt.planned.step.folder}")


def _nowhere_to_write(case: Case, wanted: str) -> Diagnosis:
    step = case.attempt.planned.step
    place = None if is_foreign(wanted) else join(step.folder, slashed(wanted))
    mends = []
    if place:
        fix = "Create the folder in the code, or keep it in the repository with a .gitkeep file."
        remedy = Remedy("output-folder", f"Created the folder {place}.", step.path, fix)
        mends.append(Mend(remedy, make_folders=(place,)))
    else:
        fix = _RELATIVE
        old, new = slashed(wanted).rstrip("/"), (parts_of(wanted) or ["output"])[-1].strip(":~.")
        spelled = [slashed(text).rstrip("/") for text in literals(case)]
        bases = [text for text in spelled if is_foreign(text) and f"{old}/".startswith(f"{text}/")]
        if not any(text.startswith(old) for text in spelled) and bases:
            old, new = max(bases, key=len), "."
        detail = f"Wrote within the artifact, where the code writes to {old}."
        edits = rewrite(case, moving(old, new, wanted, case))
        folders = tuple(filter(None, [join(step.folder, new)] * (new != ".")))
        mends += [Mend(Remedy("path", detail, step.path, fix), edits=edits, make_folders=folders)]
    message = f"It writes to the folder {wanted}, which does not exist."
    usable = [mend for mend in mends if place or mend.edits]
    return diagnosis("missing-folder", "artifact", message, fix, *usable, subject=place or wanted)


def _not_found(case: Case, wanted: str) -> Diagnosis:
    files, folder = case.tree.files, case.attempt.planned.step.folder
    name = (parts_of(wanted) or [""])[-1]
    folders = [f for f in files.folders if posixpath.basename(f).casefold() == name.casefold()]
    matches = best_matches(wanted, [*files.named(name), *folders], folder)
    if len(matches) > 1:
        names = ", ".join(match.found for match in matches[:5])
        message = f"It reads {wanted}, which is not there and could mean any of: {names}."
        return diagnosis("path", "artifact", message, _RELATIVE, subject=wanted)
    if matches and not _shares_its_name(case, wanted, matches[0]):
        message = f"It reads {wanted}, but the artifact has that at {matches[0].found}."
        mends = _redirections(case, wanted, matches[0])
        return diagnosis("path", "artifact", message, _RELATIVE, *mends, subject=wanted)
    mends_of_absence = [
        *_compressed(case, wanted),
        *_from_archives(case, wanted),
        *_stay_here(case, wanted),
    ]
    return _absent(
        case, wanted, f"It reads {wanted}, which is not in the artifact.", mends_of_absence
    )


def _shares_its_name(case: Case, wanted: str, match: Match) -> bool:
    """Two different paths in the code must not both be given the one file."""
    ending = [part.casefold() for part in parts_of(wanted)[-match.shared :]]
    spelled = {tuple(part.casefold() for part in parts_of(text)) for text in literals(case)}
    longer = {
        parts[-match.shared - 1]
        for parts in spelled
        if len(parts) > match.shared
        if list(parts[-match.shared :]) == ending
    }
    return len(longer) > 1


def _absent(case: Case, wanted: str, message: str, mends: list[Mend]) -> Diagnosis:
    folder = case.attempt.planned.step.folder
    subject = (None if is_foreign(wanted) else join(folder, slashed(wanted))) or wanted
    fix = "Add it to the artifact, or say in the README where to get it."
    return diagnosis("missing-data", "artifact", message, fix, *mends, subject=subject)


def _redirections(case: Case, wanted: str, match: Match) -> Iterator[Mend]:
    step, found = case.attempt.planned.step, match.found
    base = "/".join(found.split("/")[: -match.shared]) or "."
    movable = step.runner != "shell" and not step.arguments and base != step.folder
    if movable and join(base, wanted) == found and base in (".", parent(step.path)):
        fix = "Say from which folder to run it, or build paths from the file's own place."
        where = "the artifact's root" if base == "." else base
        remedy = Remedy("working-folder", f"Ran {step.path} from {where}.", step.path, fix)
        yield Mend(remedy, folder=base)
    old = "/".join(slashed(wanted).rstrip("/").split("/")[: -match.shared])
    new = posixpath.relpath(base, step.folder)
    remedy = Remedy("path", f"Read {found} for the path {wanted}.", step.path, _RELATIVE)
    if edits := rewrite(case, moving(old, new, wanted, case)):
        yield Mend(remedy, edits=edits)
    whole = posixpath.relpath(found, step.folder)
    if edits := rewrite(case, lambda body: whole if slashed(body) == slashed(wanted) else None):
        yield Mend(remedy, edits=edits)
    if not wanted.startswith(("/", "~")) and (link := join(step.folder, wanted)):
        yield Mend(remedy, links=_links(case, link, found))


def _links(case: Case, link: str, found: str) -> dict[str, str]:
    """Link the file's neighbours too: code that builds one name in a loop will want the next."""
    files = case.tree.files
    if posixpath.basename(link) != posixpath.basename(found) or "\\" in link:
        return {link: found}
    if parent(link) not in files.folders and parent(found) != ".":
        return {parent(link): parent(found)}
    suffix = posixpath.splitext(found)[1].lower()
    beside = [path for path in files.with_suffix(suffix) if parent(path) == parent(found)] or [
        found
    ]
    pairs = ((join(parent(link), posixpath.basename(path)), path) for path in beside)
    return {name: path for name, path in pairs if name and name not in files}


def _stay_here(case: Case, wanted: str) -> Iterator[Mend]:
    """Moving to the authors' project folder means, here, staying where the code is."""
    if is_foreign(wanted) and "chdir" in case.failing_code.partition("\n")[0]:
        old, step = slashed(wanted).rstrip("/"), case.attempt.planned.step
        detail = f"Stayed in the step's folder, where the code moves to {wanted}."
        if edits := rewrite(case, moving(old, ".", wanted, case)):
            yield Mend(Remedy("path", detail, step.path, _RELATIVE), edits=edits)


def _compressed(case: Case, wanted: str) -> Iterator[Mend]:
    """pandas and NumPy read a compressed table as they would the plain one."""
    step, name = case.attempt.planned.step, posixpath.basename(wanted)
    ends = [e for e in (".gz", ".bz2", ".xz") if join(step.folder, wanted + e) in case.tree.files]
    if len(ends) == 1 and re.search(r"read_(csv|table)|loadtxt|genfromtxt", case.failing_code):
        edits = rewrite(case, lambda body: body + ends[0] if body.split("/")[-1] == name else None)
        detail, fix = f"Read {wanted}{ends[0]} for {wanted}.", "Name the compressed file."
        yield Mend(Remedy("path", detail, step.path, fix), edits=edits)


def _from_archives(case: Case, wanted: str) -> Iterator[Mend]:
    files, step = case.tree.files, case.attempt.planned.step
    if is_foreign(wanted) or not (place := join(step.folder, slashed(wanted))):
        return
    members: dict[tuple[str, str], None] = {}
    for archive in [path for path in files if is_archive(path)][:_MOST_ARCHIVES]:
        with suppress(FetchError):
            for member in list_archive(files.root / archive, files.limits):
                prefixes = (member.rsplit("/", cut)[0] for cut in range(member.count("/") + 1))
                members |= {(archive, prefix): None for prefix in prefixes}
    fitting = [(a, m) for a, m in members if f"/{place}".endswith(f"/{m}")]
    fitting = fitting or [(a, m) for a, m in members if f"/{m}".endswith(f"/{slashed(wanted)}")]
    if len(fitting) == 1:
        archive, member = fitting[0]
        in_place = f"/{place}".endswith(f"/{member}")
        folder = (place[: -len(member)].rstrip("/") or ".") if in_place else parent(archive)
        links = {} if in_place else {place: posixpath.normpath(f"{folder}/{member}")}
        fix = "Say in the README where to unpack it, or unpack it in the code."
        remedy = Remedy("unpacked", f"Unpacked {archive} into {folder}.", step.path, fix)
        yield Mend(remedy, unpack={archive: folder}, links=links)
