"""Commands whose flags are a job's declared options."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand, TyperOption

from fairpath.cli.output import progress
from fairpath.options import Declared, declared

_REPEATABLE = {list[str]: "<str>...", list[Path]: "<path>..."}


class Command(TyperCommand):
    """Refuses an option that takes one value and is given twice, where the last would win."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1:
                ctx.fail(f"{option.opts[0]} takes one value, and was given several. Give it once.")
        return super().parse_args(ctx, args)


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Spread the command's first parameter, a class of options, into flags ahead of its own."""
    first, *own = inspect.signature(command).parameters.values()
    flags = [
        _as_flag(option) for option in declared(first.annotation) if not option.about.python_only
    ]

    @wraps(command)
    def spread(**given: Any) -> None:
        options = first.annotation(**{flag.name: given.pop(flag.name) for flag in flags})
        command(options, **given)

    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in (*flags, *own)
    ]
    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread


def _as_flag(option: Declared) -> inspect.Parameter:
    parameter, about = option.parameter, option.about
    typed_as = about.typed_as or parameter.annotation
    if parameter.default is None:
        typed_as |= None
    flag = about.flag or f"--{parameter.name.replace('_', '-')}"
    is_flag = parameter.kind is inspect.Parameter.KEYWORD_ONLY
    shown = (
        Option(flag, help=about.text, metavar=_REPEATABLE.get(about.typed_as))
        if is_flag
        else Argument(help=about.text)
    )
    return parameter.replace(annotation=Annotated[typed_as, shown])


def run[Result](job: Callable[..., Result], options: Any, first_step: str = "Reading") -> Result:
    """Call a public function, showing its progress."""
    with progress() as step:
        step(first_step)
        if hasattr(options, "progress"):
            options = replace(options, progress=step)
        return job(**vars(options))


def input_paths(options: Any) -> list[Path]:
    """The files that a command was given, which no output may replace."""
    values = [value if isinstance(value, list) else [value] for value in vars(options).values()]
    return [path for listed in values for path in listed if isinstance(path, Path)]
