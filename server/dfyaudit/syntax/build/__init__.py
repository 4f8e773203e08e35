"""Makes the tree's nodes. Each function is named in the grammar, and is given the rule's span and then its parts."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from dfyaudit.syntax.build import declarations, expressions, lists, literals, operators, statements, types

BUILDERS: dict[str, Callable[..., Any]] = {
    name: function
    for module in (declarations, expressions, lists, literals, operators, statements, types)
    for name, function in vars(module).items()
    if isinstance(function, FunctionType) and function.__module__ == module.__name__ and not name.startswith("_")
}
