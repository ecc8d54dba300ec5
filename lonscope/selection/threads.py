"""Keeping the libraries under the method to one thread."""

from functools import cache
from typing import Any

import sklearn.ensemble  # noqa: F401 (it loads every pool that the method uses)
from threadpoolctl import ThreadpoolController

#: Finding the pools takes as long as several fits.
_pools = cache(ThreadpoolController)


def one_thread(user_api: str | None = "blas") -> Any:
    """The method's matrices are so small that BLAS's threads would only wait for each other."""
    return _pools().limit(limits=1, user_api=user_api)
