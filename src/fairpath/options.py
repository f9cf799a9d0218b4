"""Declaring a job's options once, for Python, the command line and the reference alike.

A job's options are the fields of a frozen dataclass, each annotated with `About`. `takes` makes
them the arguments of the public function, and `cli.commands` makes them the flags. These modules
import no numerical library.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import wraps
from os import PathLike
from typing import (
    Any,
    Concatenate,
    Protocol,
    get_args,
    get_type_hints,
)

from fairpath.errors import in_python_terms


class Frame(Protocol):
    """A pandas, Polars, Arrow, DuckDB or Spark table."""

    @property
    def columns(self) -> Any: ...


# Not `type` statements, so that help() spells them out.
TableSource = str | PathLike[str] | Frame | Mapping[str, Any]
Names = str | Sequence[str]
StatedScale = str | Sequence[str] | Sequence[float]
Progress = Callable[[str], None]


def silent(step: str) -> None:
    """The default progress listener."""


@dataclass(frozen=True)
class About:
    text: str  # name other options by their flags; Python's documentation respells them
    typed_as: Any = None  # on the command line, where that differs from the type in Python
    flag: str = ""  # where it is not the field's name
    python_only: bool = False


@dataclass(frozen=True)
class Declared:
    parameter: inspect.Parameter
    about: About


def declared(options: Any) -> list[Declared]:
    """The fields of a class of options: the positional ones, then the rest from its most basic
    class on.
    """
    hints, found = get_type_hints(options, include_extras=True), []
    for field in sorted(fields(options), key=lambda field: bool(field.kw_only)):
        hint, about = get_args(hints[field.name])
        kind = (
            inspect.Parameter.KEYWORD_ONLY
            if field.kw_only
            else inspect.Parameter.POSITIONAL_OR_KEYWORD
        )
        default = inspect.Parameter.empty if field.default is MISSING else field.default
        found.append(
            Declared(inspect.Parameter(field.name, kind, default=default, annotation=hint), about)
        )
    return found


def takes[**Arguments, Options, Result](
    options: Callable[Arguments, Options],
) -> Callable[[Callable[[Options], Result]], Callable[Arguments, Result]]:
    """Turn `job(options)` into a function whose arguments are the options' fields."""

    def decorate(job: Callable[[Options], Result]) -> Callable[Arguments, Result]:
        @wraps(job)
        def public(*positional: Arguments.args, **named: Arguments.kwargs) -> Result:
            return job(_built(job, options, *positional, **named))

        _describe(public, job, options)
        return public

    return decorate


def method_takes[**Arguments, Options, Owner, Result](
    options: Callable[Arguments, Options],
) -> Callable[
    [Callable[[Owner, Options], Result]], Callable[Concatenate[Owner, Arguments], Result]
]:
    """`takes`, for a method."""

    def decorate(
        job: Callable[[Owner, Options], Result],
    ) -> Callable[Concatenate[Owner, Arguments], Result]:
        @wraps(job)
        def public(
            self: Owner, /, *positional: Arguments.args, **named: Arguments.kwargs
        ) -> Result:
            return job(self, _built(job, options, *positional, **named))

        _describe(public, job, options)
        return public

    return decorate


def _built[Options](
    job: Any, options: Callable[..., Options], /, *positional: Any, **named: Any
) -> Options:
    """A wrong call names the public function, and not its class of options."""
    try:
        inspect.signature(options).bind(*positional, **named)
    except TypeError as error:
        raise TypeError(f"{job.__name__}(): {error}. Options go by name: see its help().") from None
    return options(*positional, **named)


def _describe(public: Any, job: Callable[..., Any], options: Any) -> None:
    """Give `help`, `inspect` and the reference the arguments that `public` really takes."""
    # A method may return its own class, which does not exist yet.
    own = inspect.signature(job, annotation_format=Format.FORWARDREF)
    arguments = declared(options)
    *leading, _ = own.parameters.values()
    public.__signature__ = own.replace(
        parameters=[*leading, *(argument.parameter for argument in arguments)]
    )
    hints = {argument.parameter.name: argument.parameter.annotation for argument in arguments}
    public.__annotations__ = hints | {"return": own.return_annotation}
    lines = [
        f"    {argument.parameter.name}: {in_python_terms(argument.about.text)}"
        for argument in arguments
    ]
    public.__doc__ = "\n".join([inspect.getdoc(job) or "", "", "Args:", *lines])
