"""Results that are kept for later, in ways that threads can share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """A function that keeps its latest results, as many as ``room`` bytes hold and at least two."""

    def __init__(
        self, function: Callable[[Key], Value], size: Callable[[Value], int], room: float
    ) -> None:
        self._function, self._size, self._room = function, size, room
        self._kept: dict[Key, Value] = {}
        self._lock = threading.Lock()

    def __call__(self, key: Key) -> Value:
        with self._lock:
            if key in self._kept:
                value = self._kept[key] = self._kept.pop(key)
                return value
        value = self._function(key)
        with self._lock:
            self._room -= 0 if key in self._kept else self._size(value)
            self._kept[key] = value
            while self._room < 0 and len(self._kept) > 2:
                self._room += self._size(self._kept.pop(next(iter(self._kept))))
        return value


class lazy(Generic[Value]):
    """As ``cached_property``, whose lock in Python 3.11 makes a class's threads take turns."""

    def __init__(self, method: Callable[[Any], Value]) -> None:
        self._method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: Any, _: type) -> Value:
        value = vars(instance)[self._method.__name__] = self._method(instance)
        return value
