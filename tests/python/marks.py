"""Which cases of a test `make test` runs. The others are left to `make test-long`."""

import pytest


def long_after_first(cases):
    """For `parametrize`. The cases of several arguments must be tuples."""
    first, *others = (case if isinstance(case, tuple) else (case,) for case in cases)
    return [pytest.param(*first), *(pytest.param(*case, marks=pytest.mark.long) for case in others)]
