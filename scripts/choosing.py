"""Choosing cases or traces by the names on a command line."""

import difflib
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

Item = TypeVar("Item")


class UnknownNameError(Exception):
    """A name that nothing answers to."""


def choose(
    items: Sequence[Item],
    wanted: Collection[str],
    names_of: Callable[[Item], set[str]],
    kind: str = "case or family",
) -> list[Item]:
    """The items that have any of the wanted names; all of them if no name is given."""
    known = {name for item in items for name in names_of(item)}
    for name in wanted:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            hint = f" (did you mean '{near[0]}'?)" if near else ""
            raise UnknownNameError(f"no {kind} is named '{name}'{hint}")
    return [item for item in items if not wanted or not names_of(item).isdisjoint(wanted)]
