"""Read a study file's keys, with every value as it was typed."""

from pathlib import Path
from typing import Any

import yaml

from choicefit.errors import StudyError
from choicefit.limits import MAX_NESTING, MAX_VALUES

_HINT = "Indent evenly with spaces, and put 'quotes' around a value that holds *, { or \\."


class _RefusedError(yaml.MarkedYAMLError):
    """Valid YAML that no study needs, and that would mislead or exhaust us."""


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to type: YAML itself reads 007 as 7, no as false."""

    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith(("null", "merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}
        """Each finished node's number of values and of levels, with its aliases written out."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        start: Any = self.peek_event()  # type: ignore[no-untyped-call]
        too_deep = f"is nested over {MAX_NESTING} levels deep. Check the brackets"
        if self._depth > MAX_NESTING:
            raise _RefusedError(problem=too_deep, problem_mark=start.start_mark)
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if node.value == "FILL IN":
            key = index.value if isinstance(index, yaml.ScalarNode) else "this"
            raise _RefusedError(problem=f"{key} is still to FILL IN", problem_mark=start.start_mark)
        if not isinstance(start, yaml.AliasEvent):
            self._extents[node] = self._extent(node)
        if node not in self._extents:
            fault = f"*{start.anchor} stands inside the value that it names. Write the value out"
        elif self._extents[node][0] > MAX_VALUES:
            fault = f"has over {MAX_VALUES:,} values. Use fewer, or fewer aliases"
        elif self._extents[node][1] > MAX_NESTING:
            fault = too_deep
        else:
            return node
        raise _RefusedError(problem=fault, problem_mark=start.start_mark)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """YAML would silently keep the last of two equal keys."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            if key.value in seen:
                fault = f'the key "{key.value}" is repeated. Remove one'
                raise _RefusedError(problem=fault, problem_mark=key.start_mark)
            seen.add(key.value)
        return node

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):  # as in !!int many
            fault = "the value does not fit its !! tag. Remove the tag"
            raise _RefusedError(problem=fault, problem_mark=node.start_mark) from None

    def _extent(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode) or not node.value:
            return 1, 0
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [child for pair in node.value for child in pair]
        extents = [self._extents[child] for child in children]
        return sum(values for values, _ in extents), 1 + max(levels for _, levels in extents)


def read_keys(path: Path) -> dict[str, Any]:
    try:
        return parse_keys(path.read_text(encoding="utf-8"), str(path))
    except FileNotFoundError:
        raise StudyError(f"there is no study file {path}. Paths start from {Path.cwd()}.") from None
    except UnicodeDecodeError:
        raise StudyError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def parse_keys(text: str, origin: str) -> dict[str, Any]:
    try:
        keys = yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        lines = sorted({m.line + 1 for m in (error.context_mark, error.problem_mark) if m})
        place = f"{origin}, line {' to '.join(map(str, lines))}"
        if isinstance(error, _RefusedError):
            raise StudyError(f"{place}: {error.problem}.") from None
        raise StudyError(f"{place}: not valid YAML: {error.problem}. {_HINT}") from None
    except yaml.YAMLError as error:
        raise StudyError(f"{origin} is not valid YAML: {error}") from None
    if not isinstance(keys, dict):
        raise StudyError(f"{origin} must hold keys such as name, data, task and models.")
    return keys
