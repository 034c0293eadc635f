"""Row orders that pandas labels suggest. The core verifies each against the rows' content."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

NO_INDICES: NDArray[np.uintp] = np.empty(0, np.uintp)


def find_original_order(index: Any, original_index: Any) -> NDArray[np.uintp]:
    """The permutation that sorts `index` as `original_index` was or, without one, by its labels."""
    if index is None:
        return NO_INDICES
    if original_index is not None and original_index.is_unique:
        index = original_index.get_indexer(index)
    elif index.is_monotonic_increasing:
        return NO_INDICES
    try:
        order: NDArray[np.uintp] = np.argsort(np.asarray(index), kind="stable").astype(np.uintp)
    except TypeError:  # labels of mixed types have no order
        return NO_INDICES
    return order


def find_label_positions(index: Any, labels: Any) -> NDArray[np.uintp]:
    """The position in `index` of each label. Empty unless each has exactly one of its own."""
    if not (index.is_unique and labels.is_unique):
        return NO_INDICES
    positions = index.get_indexer(labels)
    return positions.astype(np.uintp) if (positions >= 0).all() else NO_INDICES


def is_default_index(index: Any) -> bool:
    """Whether `index` is 0, 1, 2, ..., which a data frame has if it was given no labels."""
    return bool(np.array_equal(index, np.arange(len(index))))
