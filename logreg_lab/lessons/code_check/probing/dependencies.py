"""Finds the functions that a student's function calls, and replaces a faulty one while its callers are checked."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from logreg_lab.lessons.code_check.probing.conventions import ResultForm
from logreg_lab.lessons.code_check.probing.execution import AnyFunction
from logreg_lab.lessons.code_check.probing.probes import FunctionName, Probe, compute_expected
from logreg_lab.lessons.code_check.probing.signatures import Signature

_LIBRARY_DIRECTORIES = ("site-packages", "dist-packages")


@dataclass(frozen=True, eq=False)
class Reference:
    """A variable through which a function is called: the entry `key` of a dictionary, or an attribute of `owner`."""

    owner: Any
    key: str
    name: str
    function: AnyFunction

    @contextmanager
    def override(self, replacement: AnyFunction) -> Iterator[None]:
        """Make the variable hold `replacement` until the context exits."""
        with ExitStack() as stack:
            if not isinstance(self.owner, dict):
                stack.callback(setattr, self.owner, self.key, self.function)
                setattr(self.owner, self.key, replacement)
            elif self.key in self.owner:
                stack.callback(self.owner.__setitem__, self.key, self.owner[self.key])
                self.owner[self.key] = replacement
            else:  # an instance's dictionary, where the entry shadows a method
                stack.callback(self.owner.pop, self.key)
                self.owner[self.key] = replacement
            yield


def _list_used_names(code: CodeType) -> list[str]:
    """Return the global and attribute names that `code` uses, including those in its nested functions."""
    nested_code = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [*code.co_names, *(name for nested in nested_code for name in _list_used_names(nested))]


def _find_direct_references(function: AnyFunction) -> Iterator[Reference]:
    """Yield the globals, module attributes, closure variables and methods that `function` may call."""
    function = function.func if isinstance(function, partial) else function
    instance = function.__self__ if isinstance(function, MethodType) else None
    function = function.__func__ if isinstance(function, MethodType) else function
    if not isinstance(function, FunctionType):
        return
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable is not assigned yet
            yield Reference(cell, "cell_contents", name, cell.cell_contents)
    if any(directory in function.__code__.co_filename for directory in _LIBRARY_DIRECTORIES):
        return
    names = _list_used_names(function.__code__)
    modules = [value for name in names if isinstance(value := function.__globals__.get(name), ModuleType)]
    for namespace in (function.__globals__, *map(vars, modules)):
        yield from (Reference(namespace, name, name, namespace[name]) for name in names if name in namespace)
    if hasattr(instance, "__dict__"):
        method_names = [name for name in names if inspect.isroutine(inspect.getattr_static(instance, name, None))]
        yield from (Reference(vars(instance), name, name, getattr(instance, name)) for name in method_names)


def find_references(*functions: AnyFunction) -> list[Reference]:
    """Return the variables through which `functions` may call other functions, directly or indirectly."""
    references: list[Reference] = []
    callers = list(functions)
    for caller in callers:  # grows during the loop
        for reference in _find_direct_references(caller):
            if callable(reference.function):
                references.append(reference)
                if reference.function not in callers:
                    callers.append(reference.function)
    return references


@contextmanager
def replace_callees(
    callers: Iterable[AnyFunction], replacements: Sequence[tuple[AnyFunction, AnyFunction]]
) -> Iterator[None]:
    """Make `callers` call the second function of each pair in place of the first, until the context exits."""
    with ExitStack() as stack:
        for reference in find_references(*callers) if replacements else ():
            for original, replacement in replacements:
                if reference.function == original:
                    stack.enter_context(reference.override(replacement))
        yield


def compute_sigmoid(z: Any, *unused_args: object, **unused_kwargs: object) -> Any:
    """Return g(z). Unlike `logreg_core.sigmoid`, this accepts NaN, which a faulty caller may pass."""
    return 1 / (1 + np.exp(np.negative(z)))


def _read_probe(arguments: Mapping[str, Any], uses_l2: bool) -> Probe:
    """Return the probe for the `arguments` of a call, which are keyed by role."""
    X = np.asarray(arguments["X"], dtype=np.float64)
    if "theta" in arguments:
        theta = np.roll(np.ravel(arguments["theta"]), -1)
        X = X[:, 1:] if X.shape[1] == len(theta) else X
    else:
        theta = np.append(arguments["w"], arguments["b"])
    l2 = arguments.get("l2") if uses_l2 else None
    return Probe(X, np.ravel(arguments["y"]), theta, l2 or 0.0)


def build_replacement(name: FunctionName, signature: Signature, form: ResultForm, uses_l2: bool) -> AnyFunction:
    """Return a correct cost or gradient function that has `signature`, and returns its result in `form`."""

    def compute_correct_result(*args: object, **kwargs: object) -> object:
        bound = signature.declaration.bind(*args, **kwargs)
        bound.apply_defaults()
        arguments: dict[str, Any] = {role: bound.arguments[item.name] for role, item in signature.parameters.items()}
        probe = _read_probe(arguments, uses_l2)
        has_diverged = not np.isfinite(probe.theta).all()
        cost = np.nan if has_diverged else compute_expected("cost", probe)[0]
        if name == "cost":
            return cost
        gradient = np.full_like(probe.theta, np.nan) if has_diverged else compute_expected("gradient", probe)
        vector_shape = (-1, 1) if np.ndim(arguments["w" if "w" in arguments else "theta"]) == 2 else (-1,)
        dj_dw, dj_db = gradient[:-1].reshape(vector_shape), gradient[-1]
        dj_dtheta = np.roll(gradient, 1).reshape(vector_shape)
        return {
            "w_then_b": (dj_dw, dj_db),
            "b_then_w": (dj_db, dj_dw),
            "theta": dj_dtheta,
            "theta_with_bias_last": gradient.reshape(vector_shape),
            "cost_then_theta": (cost, dj_dtheta),
        }[form]

    return compute_correct_result
