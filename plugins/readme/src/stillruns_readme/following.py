"""Follows one document's instructions in order, as a reader at a terminal would."""

import re
import shlex
from collections.abc import Iterator

from attrs import evolve, frozen

from stillruns.api import (
    Command,
    Finding,
    LeftOut,
    Need,
    Step,
    call_of,
    code_names,
    command_needs,
    install_of,
    parent,
)
from stillruns_readme import context, judging, vocabulary
from stillruns_readme.data import download_finding
from stillruns_readme.extracting import Instruction, is_known
from stillruns_readme.installing import Setup, read_setup
from stillruns_readme.judging import Refusal
from stillruns_readme.placeholders import placeholder_in
from stillruns_readme.terminal import Terminal

_SECRET = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)(?:_ID)?$")


@frozen
class Candidate:
    step: Step
    instruction: Instruction
    is_test: bool


@frozen
class Refused:
    instruction: Instruction
    refusal: Refusal
    script: str | None = None

    def left_out(self) -> LeftOut:
        path, statement, refusal = (
            self.instruction.passage.path,
            self.instruction.statement,
            self.refusal,
        )
        return LeftOut(path, refusal.reason, statement.line, statement.text, refusal.is_analysis)


Result = Candidate | Refused | Setup | Finding | Need


class Follower:
    def __init__(self, terminal: Terminal) -> None:
        self.terminal, self.files = terminal, terminal.files
        self.section = -1
        self.may_have_written = False
        """Whether a step so far could have made a file that the tree lacks."""

    def follow(self, at: Instruction) -> Iterator[Result]:
        if at.passage.section != self.section:
            self.section = at.passage.section
            self.terminal.new_section()
        commands = [command for command in at.statement.commands if command.words]
        main = _main_command(commands)
        if reason := context.not_for_us(at):
            if main and is_known(main) and main.program != "cd":
                yield Refused(at, Refusal(reason), self._script(main, at))
        elif main is None or (
            at.statement.commands[-1].variables and not at.statement.commands[-1].words
        ):
            yield from self._assign(at)
        elif main.program in ("cd", "pushd", "popd"):
            self.terminal.move("-" if main.program == "popd" else main.words[-1])
        elif install := install_of(main):
            if self.terminal.is_inside and not re.search(r"<\w", at.statement.text):
                setup = read_setup(install, main, at, self.terminal)
                yield from [setup] if setup.needs else _unmet(at, install.lists + install.locations)
        else:
            yield from self._run(main, at)

    def _script(self, command: Command, at: Instruction) -> str | None:
        located = self.terminal.locate(command, at)
        return located[0] if located else None

    def _assign(self, at: Instruction) -> Iterator[Need]:
        for command in at.statement.commands:
            for name, written in command.variables.items():
                value = self.terminal.expand(written)
                if _SECRET.search(name):
                    yield Need("resource", f"the API key {name}", at.passage.path, command.line)
                elif value and name != "PATH" and not self._placeholder(at):
                    self.terminal.variables[name] = value

    def _placeholder(self, at: Instruction) -> str | None:
        return placeholder_in(at.statement, self.terminal.variables, self.files)

    def _run(self, main: Command, at: Instruction) -> Iterator[Result]:
        located, tool = self.terminal.locate(main, at), judging.tool_of(main)
        if not located and at.form in ("named", "listed"):
            located = self._by_name_alone(main)
        if not (located or is_known(main) or self._concerns_artifact(main, at)):
            return
        if main.words[:2] == ("git", "clone"):
            self._note_clone(main)
        if tool in vocabulary.DOWNLOADERS or (located and judging.is_download(main)):
            yield from download_finding(main, at)
        if refusal := self._refusal(main, at, located):
            if at.form != "listed":
                yield Refused(at, refusal, located[0] if located else None)
            return
        step = self._step(main, at, located)
        if tool == "mkdir":
            for name in main.words[1:]:
                self.terminal.make(name)
        self.may_have_written |= tool not in ("mkdir", "chmod")
        yield Candidate(step, at, judging.is_unit_test(main))

    def _by_name_alone(self, main: Command) -> tuple[str, str] | None:
        """Prose gets a file's folder or letter case wrong, where a typed command would not."""
        matches = self.files.named(call_of(main).script.rpartition("/")[2])
        return (matches[0], parent(matches[0])) if len(matches) == 1 else None

    def _note_clone(self, main: Command) -> None:
        operands = [word for word in main.words[2:] if not word.startswith("-")]
        address = next((word for word in operands if "/" in word), "")
        if operands and not self.terminal.identity.is_own(address):
            name = operands[-1].rstrip("/").rpartition("/")[2].removesuffix(".git")
            if self.terminal.has_cloned:
                self.terminal.foreign.add(name)
        self.terminal.has_cloned = True

    def _concerns_artifact(self, main: Command, at: Instruction) -> bool:
        """Say whether an unknown program is the artifact's own, or is given one of its files."""
        if not re.fullmatch(r"[a-z][\w./+-]*", main.program) or len(main.words) < 2:
            return False
        if main.words[1] in ("=", "-", "->", ":") or main.program.endswith("/"):
            return False
        named = (self.terminal.find(word, at) for word in main.words[1:20])
        return bool(self.terminal.identity.provider(main.program)) or any(
            path in self.files for path in named
        )

    def _refusal(
        self, main: Command, at: Instruction, located: tuple[str, str] | None
    ) -> Refusal | None:
        tool = judging.tool_of(main)
        if tool in vocabulary.DOWNLOADERS:
            return Refusal("It downloads from the network, which the sandbox does not have.")
        if refusal := judging.refusal(main):
            return refusal
        prepares = judging.is_build(main, "") or judging.is_unit_test(main)
        if not located and not self.terminal.is_inside:
            return Refusal("It runs in a folder that is not part of the artifact.")
        if placeholder := self._placeholder(at):
            return Refusal(f"The reader must fill in `{placeholder}`.", not prepares)
        if prepares and "sudo" in main.wrappers and tool != "chmod" and not located:
            return Refusal(vocabulary.LEFT_OUT["reboot"])
        return None if located else self._absence(main, at, prepares)

    def _absence(self, main: Command, at: Instruction, prepares: bool) -> Refusal | None:
        """Explain why a command that runs no file of the artifact has nothing to work on."""
        tool, script = judging.tool_of(main), call_of(main).script
        if tool in vocabulary.FILE_TOOLS or tool in ("sed", "cat", "echo"):
            return self._file_tool_refusal(main, at)
        if len(matches := self.terminal.matches(main)) > 1:
            listing = " or ".join(path for path, _ in matches[:3])
            return Refusal(f"It could mean {listing}.", not prepares)
        built = self.may_have_written and not script.endswith(vocabulary.CODE_SUFFIXES)
        if (script or tool in ("make", "snakemake")) and not built:
            name = script or code_names(main)[-1].removeprefix("./")
            return Refusal(f"{name} is not in the artifact.", not prepares)
        if (
            script
            or tool in vocabulary.KNOWN - vocabulary.INTERPRETERS
            or main.words[1:2] == ("-c",)
        ):
            return None
        if call_of(main).interpreter in ("Rscript", "R", "julia") or tool == "java":
            return None
        if self._concerns_artifact(evolve(main, words=(tool, *main.words[1:], "")), at):
            return None
        return Refusal("It runs nothing of the artifact.")

    def _file_tool_refusal(self, main: Command, at: Instruction) -> Refusal | None:
        operands = [word for word in main.words[1:] if not word.startswith("-")]
        if any(word.startswith(("/", "~", "$HOME")) for word in (*operands, *main.writes)):
            return Refusal("It works on files outside the artifact.")
        if main.program in ("mkdir", "touch", "echo"):
            return None
        present = any("*" in word or self.terminal.find(word, at) for word in operands[:2])
        copies = main.program in ("cp", "mv", "ln") and not self.terminal.find(
            "".join(operands[:1]), at
        )
        if (not present or copies) and not self.terminal.made.intersection(operands[:1]):
            return Refusal("It works on a file that is not in the artifact.")
        return None

    def _step(self, main: Command, at: Instruction, located: tuple[str, str] | None) -> Step:
        document, statement = at.passage.path, at.statement
        path, folder = located or (document, self.terminal.folder)
        is_makefile = located and main.program == "make"
        makefile = self.files.head(path, 100_000).decode(errors="replace") if is_makefile else ""
        verb = {"named": "says to run it", "listed": "lists it in order"}.get(
            at.form, "gives this command"
        )
        others = (self._script(command, at) for command in statement.commands)
        needs = [need for c in statement.commands for need in command_needs(c, document)]
        if judging.is_download(main):
            needs.append(Need("resource", "the network", document, main.line))
        if not located and (project := self.terminal.identity.provider(main.program)):
            needs = [need for need in needs if need.value != main.program]
            needs.append(Need("project", project, document, main.line))
        step = Step(
            path,
            "shell",
            re.sub(r"^sudo(?: -[EH])* ", "", statement.text),
            "readme",
            f"{document}, line {statement.line}, {verb}.",
            folder,
            variables=dict(self.terminal.variables),
            role="build" if judging.is_build(main, makefile) else "analysis",
            line=None if located else statement.line,
            needs=tuple(dict.fromkeys(needs)),
            uses=tuple(dict.fromkeys(used for used in others if used and used != path)),
        )
        return self._with_own_runner(step, main, at) if located else step

    def _with_own_runner(self, step: Step, main: Command, at: Instruction) -> Step:
        call, name = call_of(main), shlex.quote(step.path.rpartition("/")[2])
        resources = tuple(need for need in step.needs if need.kind == "resource")
        if step.path.endswith(".ipynb"):
            command = f"jupyter nbconvert --to notebook --execute {name}"
            return evolve(
                step, runner="jupyter", command=command, folder=parent(step.path), needs=resources
            )
        if at.form in ("named", "listed"):
            folder = step.folder
            relative = step.path if folder == "." else step.path.removeprefix(f"{folder}/")
            step = evolve(step, command=f"{main.program} {shlex.quote(relative)}")
        alone = len(at.statement.commands) == 1 and not (main.reads or main.writes)
        literal = not re.search(r"[$`*?~{(]", re.sub(r"'[^']*+'", "", at.statement.text))
        direct = call.interpreter == "python" or not call.interpreter
        plain = not call.module and set(call.options) <= {"-u", "-B"} and step.role == "analysis"
        if not (step.path.endswith(".py") and alone and literal and direct and plain):
            return step
        variables = {**step.variables, **main.variables}
        return evolve(step, runner="python", arguments=call.arguments, variables=variables)


def _main_command(commands: list[Command]) -> Command | None:
    """Pick the command that a pipeline or a loop is there for."""
    first = next((c for c in commands if not c.subshells), commands[0] if commands else None)
    if first and first.program in vocabulary.DOWNLOADERS:
        return first
    return next((c for c in commands if code_names(c)), first)


def _unmet(at: Instruction, sources: tuple[str, ...]) -> Iterator[Refused]:
    if sources:
        yield Refused(at, Refusal(f"It installs from {sources[0]}, which the check cannot use."))
