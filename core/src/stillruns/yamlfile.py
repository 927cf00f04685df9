"""YAML from people and strangers, with errors that say where."""

from typing import Any

from stillruns.errors import UnreadableError


def parse_yaml(text: str, name: str, max_nodes: int = 100_000) -> Any:
    """Parse one document. Its mappings and lists know their lines through `line_of`."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    try:
        document = YAML().load(text)
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UnreadableError(f"{name}, line {line}: {_explain(str(error.problem))}") from error
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        raise UnreadableError(f"{name} is not readable YAML: {type(error).__name__}") from error
    if _exceeds(document, max_nodes):
        raise UnreadableError(f"{name} expands to more than {max_nodes} values")
    return document


def line_of(container: Any, key: str | int) -> int | None:
    """Find the line of a key or a list item in something that `parse_yaml` returned."""
    try:
        return int(container.lc.data[key][0]) + 1
    except (AttributeError, KeyError, TypeError):
        return None


def _explain(problem: str) -> str:
    if "'\\t'" in problem:
        return "it is indented with a tab, and YAML needs spaces"
    if "mapping values are not allowed" in problem:
        return "a value holds ': ' (put it in quotes), or the line is indented too far"
    return problem


def _exceeds(document: object, most: int) -> bool:
    """Count values as aliases would repeat them, and stop at the limit."""
    pending, seen = [document], 1
    while pending and seen <= most:
        node = pending.pop()
        children = list(node.values()) if isinstance(node, dict) else node
        if isinstance(children, list):
            seen += len(children)
            pending.extend(children)
    return seen > most
