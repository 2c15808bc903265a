"""The line between a program and its tests, which run in two processes.

Plain data is copied across, so the tests compare real numbers, strings and containers whatever the program has done.
Any other object stays where it is, and the other side gets a `Remote`, which equals nothing but itself.
"""

import builtins
import json
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, TextIO

_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, bytes, bytearray, dict)}
_NUMBERS = {kind.__name__: kind for kind in (complex, Decimal, Fraction)}

Operations = Mapping[str, Callable[..., Any]]
# What a program may do with an object of the tests, such as a lambda. Attributes would lead to the tests themselves.
CALLS: Operations = {"call": operator.call, "iter": iter, "next": next}
EVERYTHING: Operations = {
    **CALLS,
    **{action.__name__: action for action in (getattr, setattr, bool, len, str, float, operator.getitem)},
}


class Link:
    def __init__(self, incoming: TextIO, outgoing: TextIO, operations: Operations) -> None:
        self.incoming, self.outgoing, self.operations = incoming, outgoing, operations
        self.lent: list[Any] = []

    def ask(self, operation: str, *arguments: Any, **keywords: Any) -> Any:
        """Have the other side do something, and return the result. Lists that it changes in place change here too."""
        self._send("ask", operation, arguments, keywords)
        outcome, result, afterwards = self.serve()
        if outcome == "raised":
            raise _exception(result, afterwards)
        for own, changed in zip(arguments, afterwards, strict=False):
            if type(own) is type(changed) and type(own) in (list, dict, set):
                own.clear()
                (own.extend if isinstance(own, list) else own.update)(changed)
        return result

    def serve(self) -> list[Any]:
        """Do what the other side asks until it sends anything else, and return that. Raise Gone if it has ended."""
        while line := self.incoming.readline():
            message: list[Any] = self._decoded(json.loads(line))
            if message[0] != "ask":
                return message
            _, operation, arguments, keywords = message
            try:
                self._send("returned", self.operations[operation](*arguments, **keywords), arguments)
            except BaseException as error:
                self._send("raised", [kind.__name__ for kind in type(error).__mro__], str(error)[:300])
        raise Gone

    def _send(self, *message: Any) -> None:
        print(json.dumps(self._encoded(list(message))), file=self.outgoing, flush=True)

    def _encoded(self, value: Any) -> Any:
        if isinstance(value, Remote):
            return ["yours", vars(value)["_number"]]
        if type(value).__module__ == "numpy":
            value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, int) and value.bit_length() > 64:  # JSON refuses thousands of digits
            return ["int", hex(value)]
        if value is None or isinstance(value, int | float | str):
            return value
        for name, kind in (_CONTAINERS | _NUMBERS).items():
            if isinstance(value, kind):
                items: Any = value.items() if isinstance(value, dict) else value
                return [name, str(value) if name in _NUMBERS else [self._encoded(item) for item in items]]
        self.lent.append(value)
        return ["mine", len(self.lent) - 1]

    def _decoded(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        name, content = value
        if name in _CONTAINERS:
            return _CONTAINERS[name](map(self._decoded, content))
        if name in ("mine", "yours"):
            return Remote(self, content) if name == "mine" else self.lent[content]
        return int(content, 16) if name == "int" else _NUMBERS[name](content)


class Gone(BaseException):
    """The other process has ended."""


class Remote:
    """An object of the other process."""

    def __init__(self, link: Link, number: int) -> None:
        vars(self).update(_link=link, _number=number)


def _forwarding(operation: str) -> Callable[..., Any]:
    return lambda self, /, *arguments, **keywords: self._link.ask(operation, self, *arguments, **keywords)


for _operation in EVERYTHING:
    setattr(Remote, f"__{_operation}__", _forwarding(_operation))


def _exception(lineage: list[str], message: str) -> BaseException:
    """Return an exception with the other side's name, which a test's `except` catches by its built-in base."""
    kinds = (getattr(builtins, name, None) for name in lineage)
    base = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Exception)), Exception)
    raised: BaseException = type(lineage[0], (base,), {"__init__": lambda _: None, "__str__": lambda _: message})()
    return raised
