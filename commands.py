"""A setting is declared once, as a field. Its keyword, its flag, its help and its check all come from that field.

    class Sampling(Settings):
        '''Which rows to ask.'''

        limit: Count | None = setting("rows of each subset", default=None, metavar="N")

A command's settings inherit the groups that it shares with others. pydantic checks the values, and is imported only
when there is one to check, so a worker that unpickles settings does not pay for it.
"""

import difflib
import functools
import inspect
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, Field, dataclass, field, fields
from pathlib import Path
from types import UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    ParamSpec,
    Self,
    TypeVar,
    Union,
    cast,
    dataclass_transform,
    get_args,
    get_origin,
)

from annotated_types import Ge, Gt, Interval

from .errors import UsageError

Given = TypeVar("Given")
Held = TypeVar("Held")
Group = TypeVar("Group", bound="Settings")
Result = TypeVar("Result")
Keywords = ParamSpec("Keywords")


class Converted(Generic[Given, Held]):
    """Tells editors that a setting takes several forms and holds one. Annotate it with the function between them.

    That function must take its own result too. It refuses a value by raising a ValueError that gives the remedy.
    """

    if TYPE_CHECKING:

        def __get__(self, settings: object, owner: object) -> Held: ...
        def __set__(self, settings: object, value: Given) -> None: ...


@dataclass(frozen=True)
class Flag:
    """How a setting appears on the command line."""

    help: str
    metavar: str | None
    aliases: Sequence[str]
    repeated: bool
    positional: bool


def setting(
    help: str,
    *,
    default: Any = MISSING,
    metavar: str | None = None,
    kw_only: bool = True,
    as_flag: bool = False,
    repeated: bool = False,
    aliases: Sequence[str] = (),
    cli: bool = True,
    secret: bool = False,
) -> Any:
    """Declare a setting. No message shows the value of a `secret` one.

    One that is not `kw_only` is positional in Python and, unless `as_flag`, on the command line too.
    """
    flag = Flag(help, metavar, aliases, repeated, positional=not kw_only and not as_flag) if cli else None
    return field(default=default, kw_only=kw_only, repr=not secret, metadata={"help": help, "flag": flag})


# Type checkers are not told that it is frozen: mypy would then give an inherited setting its given type.
@dataclass_transform(kw_only_default=True, field_specifiers=(setting,))
class Settings:
    """A frozen group of settings. The first line of a subclass's docstring heads its flags in `--help`."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for declared in fields(self):
            object.__setattr__(self, declared.name, _checked(declared, getattr(self, declared.name)))
        for group in reversed(type(self).__mro__):
            if "check" in vars(group):
                vars(group)["check"](self)

    def check(self) -> None:
        """Refuse values that do not go together. Every group's check is run, so none calls `super()`."""

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> Self:
        """Make the settings from a mapping that a user wrote, such as a table of a TOML file."""
        refuse_unknown(keywords, cls.__dataclass_fields__)
        for declared in fields(cls):
            if declared.default is MISSING and declared.name not in keywords:
                raise UsageError(f"{declared.name} is missing. Give it: {declared.metadata['help']}.")
        return cls(**keywords)

    def keywords(self, group: "type[Settings] | None" = None) -> dict[str, Any]:
        """Return the values by name, or only those of `group`, to pass on to another command."""
        return {declared.name: getattr(self, declared.name) for declared in fields(group or self)}


def command(
    settings: Callable[Keywords, Group],
) -> Callable[[Callable[[Group], Result]], Callable[Keywords, Result]]:
    """Turn a function of one `settings` object into the public function that takes its fields as flat keywords."""
    declared: dict[str, Field[Any]] = vars(settings)["__dataclass_fields__"]

    def decorate(work: Callable[[Group], Result]) -> Callable[Keywords, Result]:
        parameters = [
            parameter.replace(annotation=given_type(declared[name]))
            for name, parameter in inspect.signature(settings).parameters.items()
        ]
        signature = inspect.signature(work).replace(parameters=parameters)
        # As on the command line, a repeated positional setting takes all the arguments that are left.
        positional = [one for one in declared.values() if not one.kw_only]
        last = len(positional) - 1
        takes_several = any(one.metadata["flag"] and one.metadata["flag"].repeated for one in positional)

        @functools.wraps(work)
        def public(*args: Keywords.args, **keywords: Keywords.kwargs) -> Result:
            refuse_unknown(keywords, declared)
            given: Any = (*args[:last], list(args[last:])) if takes_several and len(args) > last + 1 else args
            signature.bind(*given, **keywords)
            return work(settings(*given, **keywords))

        described = "".join(f"\n    {name}: {declared[name].metadata['help']}" for name in signature.parameters)
        public.__doc__ = f"{inspect.getdoc(work)}\n\nArgs:{described}"
        vars(public).update(__signature__=signature, settings=settings)
        return public

    return decorate


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def is_flag(declared: Field[Any]) -> bool:
    return declared.metadata["flag"] is not None and not declared.metadata["flag"].positional


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    """Raise for the first of `names` that is not `known`, and offer the nearest that is."""
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(name, list(known), n=1)
            remedy = f"Did you mean {nearest[0]}?" if nearest else f"Choose from: {', '.join(known)}."
            raise UsageError(f"there is no setting {name}. {remedy}")


def given_type(declared: Field[Any]) -> Any:
    """Return the type that a caller may give for a setting."""
    return get_args(get_args(declared.type)[0])[0] if _converter(declared) else declared.type


def alternatives(annotation: Any) -> Iterator[Any]:
    """Yield the members of a union, each without its limits."""
    if get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from alternatives(member)
    elif get_origin(annotation) is Annotated:
        yield from alternatives(get_args(annotation)[0])
    else:
        yield annotation


def choices(declared: Field[Any]) -> list[Any]:
    """Return the values that a setting's `Literal` type allows."""
    return [value for kind in alternatives(declared.type) if get_origin(kind) is Literal for value in get_args(kind)]


def _converter(declared: Field[Any]) -> Callable[[Any], Any] | None:
    kind, *notes = get_args(declared.type) or [None]
    return notes[0] if get_origin(kind) is Converted else None


def _checked(declared: Field[Any], value: Any) -> Any:
    try:
        if convert := _converter(declared):
            return convert(value)
        if value is not declared.default and declared.metadata.get("flag"):
            _validate(declared, value)
        return value
    except UsageError:
        raise
    except ValueError as error:
        name = flag(declared.name) if is_flag(declared) else declared.name
        shown = f"{value!r:.80}" if declared.repr else "not valid"
        raise UsageError(f"{name} is {shown}. {error}") from None


def _validate(declared: Field[Any], value: Any) -> None:
    import pydantic

    try:
        _adapter(declared).validate_python(value, strict=True)
    except pydantic.ValidationError as error:
        if allowed := choices(declared):
            raise ValueError(f"Choose one of {', '.join(map(str, allowed))}.") from None
        kinds = (declared.type, *get_args(declared.type))
        wanted = [note for kind in kinds for note in getattr(kind, "__metadata__", ()) if isinstance(note, str)]
        raise ValueError(f"Give {wanted[0]}." if wanted else f"{error.errors()[0]['msg']}.") from None


@functools.cache
def _adapter(declared: Field[Any]) -> Any:
    import pydantic

    config = pydantic.ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    return pydantic.TypeAdapter(cast(Any, declared.type), config=config)


def to_path(given: object) -> Path:
    """Return a user's path. An unset shell variable must not mean this folder, and --out=~/x keeps its tilde."""
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise ValueError("Give a path.")
    return Path(given).expanduser()


def to_list(given: object) -> list[Any]:
    """Return a list. One value where a list is wanted is a list of one."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]


def to_names(given: object) -> list[str]:
    """Return names that came as a list or, as on the command line, joined by commas."""
    names = [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else to_list(given)
    if (isinstance(given, str) and not names) or not all(isinstance(name, str) for name in names):
        raise ValueError("Give one name or several, such as A,B.")
    return names


def to_pairs(given: object, parse: Callable[[str], Any] = str) -> dict[str, Any]:
    """Return a dict that came as one, or as KEY=VALUE strings whose values `parse` reads."""
    if isinstance(given, Mapping):
        return dict(given)
    pairs = [pair.partition("=") if isinstance(pair, str) else ("", "", "") for pair in to_list(given)]
    if not all(key.strip() and sign for key, sign, _ in pairs):
        raise ValueError("Give KEY=VALUE, or in Python a dict.")
    return {key.strip(): parse(value.strip()) for key, _, value in pairs}


def optional(convert: Callable[[Any], Held]) -> Callable[[Any], Held | None]:
    """Return a converter that lets None through."""
    return lambda given: None if given is None else convert(given)


GivenPath = str | os.PathLike[str]
GivenPairs = str | Iterable[str] | Mapping[str, Any] | None

# The string in each of these is the remedy that an error gives.
Count = Annotated[int, Ge(1), "a whole number of 1 or more"]
Whole = Annotated[int, Ge(0), "a whole number of 0 or more"]
Seed = Annotated[int, Interval(ge=0, lt=2**63), "a whole number from 0 to 2**63 - 1"]
Positive = Annotated[float, Gt(0), "a number above 0"]
Share = Annotated[float, Interval(ge=0, le=1), "a number from 0 to 1"]
UserPath = Annotated[Converted[GivenPath, Path], to_path]
OptionalPath = Annotated[Converted[GivenPath | None, Path | None], optional(to_path)]
Names = Annotated[Converted[str | Iterable[str], list[str]], to_names]
Pairs = Annotated[Converted[GivenPairs, dict[str, Any]], to_pairs]
