"""Z3 itself: SMT-LIB text goes in, and verdicts and values come out.

The wheel's library is called directly. Its Python binding takes longer to import than most files take to audit, and
would load a `libz3` from the working directory, which is the repository under audit, in preference to its own.
"""

from __future__ import annotations

import ctypes
import sys
import weakref
from collections.abc import Callable, Sequence
from ctypes import c_bool, c_char_p, c_int, c_uint, c_void_p
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dfyaudit.background import in_background
from dfyaudit.solve.answers import GiveUp

PATIENCE_SECONDS = 10.0
_STACK_BYTES = 32 * 2**20
_UNRULY = frozenset({"parser_context_from_string", "solver_check_assumptions"})
"""The calls in which Z3 can overrun every limit. Nothing stops it then, so they run on a thread that can be left."""


class Session:
    """One Z3 context. What was asked earlier in a context can change its models, so routines do not share one."""

    def __init__(self) -> None:
        self.library = _library()
        config = self.library.Z3_mk_config()
        self.context = self.library.Z3_mk_context(config)
        self.library.Z3_del_config(config)
        # Z3's default handler ends the process.
        self.library.Z3_set_error_handler(self.context, None)
        self.close = weakref.finalize(self, self.library.Z3_del_context, self.context)
        self.close.atexit = False

    def __call__(self, function: str, *arguments: Any) -> Any:
        call = partial(getattr(self.library, "Z3_" + function), self.context, *arguments)
        # Releasing an object does not clear the last error.
        if function.endswith("_dec_ref"):
            return call() if self.close.alive else None
        if not self.close.alive:
            raise GiveUp("the solver's time limit")
        result = self._patiently(call) if function in _UNRULY else call()
        if self.library.Z3_get_error_code(self.context):
            raise GiveUp("a formula that the solver does not accept")
        return result

    def _patiently(self, call: Callable[[], Any]) -> Any:
        try:
            return in_background(call, _STACK_BYTES).result(PATIENCE_SECONDS)
        except TimeoutError:
            self.close.detach()
            raise GiveUp("the solver's time limit") from None
        except BaseException:
            # Whatever ended the wait, the other thread may still be using the context.
            self.close.detach()
            raise


class Solver:
    """The assertions of one query. Use it in a `with` statement."""

    def __init__(self, session: Session, *, milliseconds: int) -> None:
        self.z3 = session
        self.held: list[tuple[str, int]] = []
        self.parser = self._hold("parser_context", session("mk_parser_context"))
        self.solver = self._hold("solver", session("mk_simple_solver"))
        self.model: int | None = None
        self._configure({**_OPTIONS, "timeout": milliseconds})

    def __enter__(self) -> Solver:
        return self

    def __exit__(self, *_: object) -> None:
        for kind, pointer in reversed(self.held):
            self.z3(f"{kind}_dec_ref", pointer)

    def add(self, commands: str) -> None:
        for formula in self._parse(commands):
            self.z3("solver_assert", self.solver, formula)

    def check(self, resources: int, assumptions: Sequence[str] = (), *, mbqi: bool) -> bool | None:
        """Whether the assertions and these named booleans can all hold; None when Z3 cannot tell.

        Without model-based quantifier instantiation, `mbqi`, Z3 finds no model of a formula that has a quantifier.
        """
        self._configure({"rlimit": resources, "mbqi": mbqi})
        literals = self._parse("".join(f"(assert {name})" for name in assumptions)) if assumptions else []
        verdict = self.z3("solver_check_assumptions", self.solver, len(literals), (c_void_p * len(literals))(*literals))
        if verdict > 0:
            self.model = self._hold("model", self.z3("solver_get_model", self.solver))
        return bool(verdict > 0) if verdict else None

    def core(self) -> set[str]:
        """The assumptions that the last check could not meet together."""
        return {self._text(literal) for literal in self._items(self.z3("solver_get_unsat_core", self.solver))}

    def evaluate(self, commands: str, term: str) -> str:
        """A term's value in the last model. The commands may declare what it needs; their assertions are ignored."""
        equation = self._parse(f"{commands}(assert (= {term} {term}))")[-1]
        value = c_void_p()
        if not self.z3("model_eval", self.model, self.z3("get_app_arg", equation, 0), True, ctypes.byref(value)):
            raise GiveUp("a model that cannot be read")
        return self._text(value.value)

    def _configure(self, options: dict[str, bool | int]) -> None:
        parameters = self._hold("params", self.z3("mk_params"))
        for name, value in options.items():
            setter = "params_set_bool" if isinstance(value, bool) else "params_set_uint"
            self.z3(setter, parameters, self.z3("mk_string_symbol", name.encode()), value)
        self.z3("solver_set_params", self.solver, parameters)

    def _parse(self, commands: str) -> list[int]:
        return self._items(self.z3("parser_context_from_string", self.parser, commands.encode()))

    def _items(self, vector: int) -> list[int]:
        self._hold("ast_vector", vector)
        return [self.z3("ast_vector_get", vector, index) for index in range(self.z3("ast_vector_size", vector))]

    def _text(self, term: int | None) -> str:
        return str(self.z3("ast_to_string", term).decode())

    def _hold(self, kind: str, pointer: int) -> int:
        self.z3(f"{kind}_inc_ref", pointer)
        self.held.append((kind, pointer))
        return pointer


_OPTIONS: dict[str, bool | int] = {
    "ctrl_c": False,
    "random_seed": 0,
    "max_memory": 1024,
}


_P = c_void_p
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "mk_config": (_P,),
    "del_config": (None, _P),
    "mk_context": (_P, _P),
    "del_context": (None, _P),
    "set_error_handler": (None, _P, _P),
    "get_error_code": (c_int, _P),
    "mk_string_symbol": (_P, _P, c_char_p),
    "mk_params": (_P, _P),
    "params_set_bool": (None, _P, _P, _P, c_bool),
    "params_set_uint": (None, _P, _P, _P, c_uint),
    "mk_parser_context": (_P, _P),
    "parser_context_from_string": (_P, _P, _P, c_char_p),
    "ast_vector_size": (c_uint, _P, _P),
    "ast_vector_get": (_P, _P, _P, c_uint),
    "ast_to_string": (c_char_p, _P, _P),
    "get_app_arg": (_P, _P, _P, c_uint),
    "mk_simple_solver": (_P, _P),
    "solver_set_params": (None, _P, _P, _P),
    "solver_assert": (None, _P, _P, _P),
    "solver_check_assumptions": (c_int, _P, _P, c_uint, _P),
    "solver_get_unsat_core": (_P, _P, _P),
    "solver_get_model": (_P, _P, _P),
    "model_eval": (c_bool, _P, _P, _P, c_bool, _P),
    **{
        f"{kind}_{change}_ref": (None, _P, _P)
        for kind in ("params", "parser_context", "ast_vector", "solver", "model")
        for change in ("inc", "dec")
    },
}
"""Each function's result type, and then its parameters'."""


@cache
def _library() -> ctypes.CDLL:
    package = find_spec("z3")
    if package is None or package.origin is None:
        raise GiveUp("a missing z3-solver package")
    extension = {"win32": "dll", "darwin": "dylib"}.get(sys.platform, "so")
    library = ctypes.CDLL(str(Path(package.origin).with_name("lib") / f"libz3.{extension}"))
    for name, (result, *parameters) in _SIGNATURES.items():
        function = getattr(library, "Z3_" + name)
        function.restype, function.argtypes = result, parameters
    return library
