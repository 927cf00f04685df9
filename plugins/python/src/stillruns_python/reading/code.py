"""What Python code imports, reads and writes, from its syntax alone."""

import ast
import builtins
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import define, field, frozen

from stillruns.api import Code
from stillruns_python.reading.paths import PathFolder

_IMPORT_LINE = re.compile(r"(?m)^([ \t]*)(?:from +([\w.]+) +import\b|import +([\w., ]+))")
_PYTHON_2 = re.compile(r"(?m)^[ \t]*(print +[^\s(=]|except +[\w.]+ *, *\w+ *:|exec +['\"])")
# Calls that a module of definitions also makes at its top.
_SETUP_CALLS = re.compile(
    r"(sys\.path|warnings|logging|os\.environ|(\w+\.)*rcParams|sns\.set|(mpl|matplotlib)\.(use|rc)"
    r"|plt\.(style|rc|switch_backend)|(\w+\.)*(manual_|set_)?seed|pd\.set_option|np\.set)"
)
_SERVERS = re.compile(r"(app|server|uvicorn)\.run(_server)?$|\w+\.(mainloop|serve_forever|exec_)$")


@frozen
class Import:
    module: str
    """With leading dots when relative."""
    names: tuple[str, ...]
    certain: bool
    """Whether it runs whenever the file does."""
    line: int
    cell: int | None


@frozen
class Access:
    path: str
    writes: bool
    certain: bool
    line: int
    cell: int | None


@define
class Analysis:
    imports: list[Import] = field(factory=list)
    accesses: list[Access] = field(factory=list)
    attributes: dict[str, set[str]] = field(factory=lambda: defaultdict(set))
    """The names that the code takes from each imported module."""
    defined: set[str] = field(factory=set)
    """The functions and classes that it defines."""
    urls: dict[str, None] = field(factory=dict)
    bound: set[str] = field(factory=set)
    called: set[str] = field(factory=set)
    acts: bool = False
    """Whether running the file does more than define things."""
    needs_arguments: bool = False
    changes_folder: bool = False
    serves: bool = False
    python_2: bool = False
    syntax_error: tuple[int, int | None, str] | None = None

    @property
    def from_star_imports(self) -> set[str]:
        """The names that it calls and never binds."""
        return self.called - self.bound - self.defined - {"", *dir(builtins)}


def analyse(pieces: Iterable[Code]) -> Analysis:
    """Analyse a file, or the cells of a notebook in order."""
    reader = _Reader()
    for piece in pieces:
        reader.read(piece)
    return reader.found


class _Reader:
    def __init__(self) -> None:
        self.found = Analysis()
        self._paths = PathFolder()
        self._aliases: dict[str, str] = {}
        self._cell: int | None = None
        self._counts_arguments = False

    def read(self, piece: Code) -> None:
        self._cell = piece.cell
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(piece.text)
            self._counts_arguments = bool(re.search(r"len\((sys\.)?argv|\bargv ?=", piece.text))
            self.found.acts |= any(map(_acts, tree.body))
            for node, certain in _in_order(tree):
                self._visit(node, certain)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self._skim(piece.text, error)

    def _visit(self, node: ast.AST, certain: bool) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._import(node, certain)
        elif isinstance(node, ast.Call):
            self._call(node, certain)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self._paths.forget(node)
            self.found.bound.add(node.id)
        elif isinstance(node, ast.Assign):
            self._paths.assign(node, certain)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            if module := self._aliases.get(node.value.id):
                self.found.attributes[module].add(node.attr)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            self.found.defined.add(node.name)
        elif isinstance(node, ast.Subscript) and dotted(node.value) in ("sys.argv", "argv"):
            position = getattr(node.slice, "value", 0)
            self.found.needs_arguments |= bool(position) and not self._counts_arguments

    def _import(self, node: ast.Import | ast.ImportFrom, certain: bool) -> None:
        self.found.bound.update((a.asname or a.name).partition(".")[0] for a in node.names)
        if isinstance(node, ast.ImportFrom):
            module, names = "." * node.level + (node.module or ""), [a.name for a in node.names]
            self.found.imports.append(Import(module, (*names,), certain, node.lineno, self._cell))
            self.found.attributes[module].update(names)
            return
        for alias in node.names:
            self.found.imports.append(Import(alias.name, (), certain, node.lineno, self._cell))
            top = alias.name.partition(".")[0]
            self._aliases[alias.asname or top] = alias.name if alias.asname else top

    def _call(self, node: ast.Call, certain: bool) -> None:
        name = dotted(node.func)
        self.found.called.add(name.partition(".")[0])
        self.found.changes_folder |= name.endswith("chdir")
        self.found.serves |= bool(_SERVERS.match(name))
        self.found.needs_arguments |= name.endswith(".add_argument") and _is_required(node)
        self.found.urls.update(dict.fromkeys(self._paths.urls(node, name)))
        if access := self._paths.access(node, name):
            self.found.accesses.append(Access(*access, certain, node.lineno, self._cell))

    def _skim(self, text: str, error: Exception) -> None:
        """Take what can be had from code that this interpreter cannot parse."""
        found = self.found
        found.python_2 |= bool(_PYTHON_2.search(text))
        found.acts |= "__main__" in text or bool(re.search(r"(?m)^(print|for|with)\b", text))
        found.acts |= bool(re.search(r"(?m)^[\w.]+\(", text))
        found.needs_arguments |= "sys.argv[1]" in text and "len(sys.argv)" not in text
        if not found.python_2 and not found.syntax_error:
            line = getattr(error, "lineno", None) or 1
            found.syntax_error = (line, self._cell, getattr(error, "msg", "it is nested too deep"))
        line, seen = 1, 0
        for match in _IMPORT_LINE.finditer(text):
            line, seen = line + text.count("\n", seen, match.start()), match.start()
            for words in filter(None, map(str.split, (match[2] or match[3]).split(","))):
                found.imports.append(Import(words[0], (), not match[1], line, self._cell))


def dotted(node: ast.AST) -> str:
    """Spell `a.b.c`. What is not a plain name becomes an empty part."""
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _in_order(tree: ast.Module) -> Iterator[tuple[ast.AST, bool]]:
    """Walk in source order, and say of each node whether it is certain to run."""
    pending: list[tuple[ast.AST, bool]] = [(tree, True)]
    conditional = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.Try, ast.If, ast.IfExp)
    while pending:
        node, certain = pending.pop()
        yield node, certain
        certain &= not isinstance(node, (*conditional, ast.For, ast.While)) or _is_main(node)
        pending += [(child, certain) for child in ast.iter_child_nodes(node)][::-1]


def _is_main(node: ast.AST) -> bool:
    test = node.test if isinstance(node, ast.If) else None
    return isinstance(test, ast.Compare) and dotted(test.left) == "__name__"


def _acts(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        call = statement.value
        return isinstance(call, ast.Call) and not _SETUP_CALLS.match(dotted(call.func))
    if isinstance(statement, ast.If | ast.Try):
        inner = (node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.stmt))
        return any(map(_acts, inner)) or (_is_main(statement) and not _is_empty(statement))
    return isinstance(statement, ast.For | ast.While | ast.With | ast.Raise | ast.Assert)


def _is_empty(statement: ast.If | ast.Try) -> bool:
    return all(isinstance(inner, ast.Pass) for inner in statement.body)


def _is_required(call: ast.Call) -> bool:
    options = {keyword.arg: getattr(keyword.value, "value", None) for keyword in call.keywords}
    first = getattr(call.args[0], "value", "-") if call.args else "-"
    positional = isinstance(first, str) and not first.startswith("-")
    return options.get("required") is True or (
        positional and options.get("nargs") not in ("?", "*")
    )
