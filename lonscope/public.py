"""The mark of a class that users' pickles name."""

from typing import TypeVar

Class = TypeVar("Class", bound=type)


def public(cls: Class) -> Class:
    """Pickles then name it ``lonscope.Name``, which stays true wherever its code moves."""
    cls.__module__ = "lonscope"
    return cls
