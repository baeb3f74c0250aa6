"""Recognises what each parameter of a student's function is for, from its name."""

import dis
import inspect
import re
from dataclasses import dataclass
from typing import Literal

from logreg_lab.lessons.code_check.causes import Cause
from logreg_lab.lessons.code_check.probing.execution import AnyFunction, CallError, get_code
from logreg_lab.lessons.code_check.probing.probes import FunctionName

type Role = Literal["z", "X", "y", "w", "b", "theta", "l2", "learning_rate", "iterations", "m", "cost", "gradient"]

# Each pattern must match a whole name, in lower case, without underscores and without the words below.
_NAME_PATTERNS: dict[Role, str] = {
    "X": r"xs?|xb|x(bias|aug|mat|matrix|data)|features?|featurematrix|inputs?|data|design(matrix)?|examples|samples",
    "y": r"ys?|y(vec|data)|labels?|targets?|outcomes?|classes|t",
    "w": r"ws?|wvec|weights?|coefs?|coeffs?|coefficients?|thetas?|th|θ|betas?|β|params?|parameters",
    "b": r"b|bias|intercept|offset",
    "l2": r"l|la?m[bd]*a?(reg|l2|param)?|λ|l2(reg|penalty|lambda|strength)?|reg(?!ression).*|penalty|ridge",
    "learning_rate": r"a|alpha|α|lr|eta|η|l?rate|learn(ing)?rate|step(size)?",
    "iterations": r"(n|no|num|number|max|total)?(of)?(its?|itrs?|iters?|iterations?|epochs?|steps)(count|num)?",
    "m": r"m",
    "cost": r"(compute)?(cost|loss)(f|fn|fun|func|function)?",
    "gradient": r"(compute)?grad(ient)?s?(f|fn|fun|func|function)?",
}
_IGNORED_WORDS = frozenset({"in", "init", "initial", "start", "train", "true", "val", "value"})
_VARIADIC_KINDS = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)

_OBJECTIVE_SIGNATURES = "(X, y, w, b), (theta, X, y) and (X, y, theta), each with an optional lambda_"
_ACCEPTED_SIGNATURES: dict[FunctionName, str] = {
    "sigmoid": "those with one required parameter, such as (z)",
    "cost": _OBJECTIVE_SIGNATURES,
    "gradient": _OBJECTIVE_SIGNATURES,
    "descent": (
        "(X, y, w, b, alpha, num_iters), (X, y, w_in, b_in, cost_function, gradient_function, alpha, num_iters), "
        "(X, y, theta, alpha, num_iters) and (X, y, alpha, num_iters), each with an optional lambda_"
    ),
}
_OBJECTIVE_ROLES: frozenset[Role] = frozenset({"X", "y", "w", "b", "l2", "m"})


@dataclass(frozen=True, eq=False)
class Signature:
    """A function's signature, and the parameter that has each role. All other parameters are optional."""

    declaration: inspect.Signature
    parameters: dict[Role, inspect.Parameter]

    def bind(self, values: dict[Role, object]) -> inspect.BoundArguments:
        """Return the arguments of a call that passes each role's entry of `values`."""
        arguments = self.declaration.bind_partial()
        arguments.arguments.update({parameter.name: values[role] for role, parameter in self.parameters.items()})
        return arguments

    @property
    def has_start(self) -> bool:
        """Whether the function takes w or theta. A descent function that takes neither starts from zeros."""
        return "w" in self.parameters or "theta" in self.parameters


def _find_role(parameter_name: str) -> Role | None:
    words = [word for word in parameter_name.lower().split("_") if word not in _IGNORED_WORDS]
    name = "".join(words).removesuffix("0")
    return next((role for role, pattern in _NAME_PATTERNS.items() if re.fullmatch(pattern, name)), None)


def _assign_roles(name: FunctionName, parameters: list[inspect.Parameter]) -> dict[Role, inspect.Parameter] | None:
    """Return the parameter for each role, or None if a role that `name` needs is absent."""
    if name == "sigmoid":
        return {"z": parameters[0]} if parameters else None
    roles: dict[Role, inspect.Parameter] = {}
    for parameter in parameters:
        role = _find_role(parameter.name)
        is_switch = isinstance(parameter.default, bool | str)  # such as regularize=False or penalty="l2"
        if role and not is_switch and (name == "descent" or role in _OBJECTIVE_ROLES):
            roles.setdefault(role, parameter)
    required_roles = {"X", "y", "learning_rate", "iterations"} if name == "descent" else {"X", "y", "w"}
    if not required_roles <= roles.keys() or ("b" in roles and "w" not in roles):
        return None
    if "w" in roles and "b" not in roles:
        roles["theta"] = roles.pop("w")
    return roles


def recognize_signature(name: FunctionName, function: AnyFunction) -> Signature:
    """Return the signature of `function`, which the student passed as `name`.

    Raises:
        CallError: The signature is not one of those accepted.
    """
    try:
        declaration = inspect.signature(function)
    except ValueError:  # some compiled functions declare none
        declaration = inspect.signature(lambda z, /: z)
    parameters = list(declaration.parameters.values())
    if name == "sigmoid" and parameters and parameters[0].kind in _VARIADIC_KINDS:  # as with np.vectorize
        return recognize_signature(name, lambda z, /: z)
    named_parameters = [parameter for parameter in parameters if parameter.kind not in _VARIADIC_KINDS]
    required_names = {parameter.name for parameter in named_parameters if parameter.default is parameter.empty}
    roles = _assign_roles(name, named_parameters)
    if roles is None or not required_names <= {parameter.name for parameter in roles.values()}:
        raise CallError(
            Cause.UNKNOWN_SIGNATURE,
            f"It was not checked, because its parameters ({', '.join(declaration.parameters)}) are not recognised. "
            f"The accepted signatures are {_ACCEPTED_SIGNATURES[name]}.",
        )
    return Signature(declaration, roles)


def is_meant_to_penalize(function: AnyFunction, signature: Signature) -> bool:
    """Return whether λ should have an effect, unlike the unused `lambda_=1` of the course's unregularised functions."""
    parameter = signature.parameters["l2"]
    code = get_code(function)
    if parameter.default is parameter.empty or code is None:
        return True
    if re.search(r"(^|_)reg(ulari[sz]ed)?(_|$)", code.co_name):
        return True
    operands = [instruction.argval for instruction in dis.get_instructions(code) if "LOAD_FAST" in instruction.opname]
    return any(parameter.name in (operand if isinstance(operand, tuple) else (operand,)) for operand in operands)
