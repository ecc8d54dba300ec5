"""Weka's IBk, one rule at a time."""

import math


def weka_votes(train, y, test, categorical, columns, k, n_classes):
    """For each test row, the votes for each class."""
    seen, votes = list(train), []
    for row in test:
        seen.append(row)
        ranges = {column: _range([other[column] for other in seen]) for column in columns}
        distances = []
        for other in train:
            distance = 0.0
            for c in columns:
                difference = _difference(row[c], other[c], categorical[c], *ranges[c])
                distance += difference * difference
            distances.append(distance)
        last = sorted(distances)[k - 1]
        labels = [label for label, distance in zip(y, distances, strict=True) if distance <= last]
        votes.append([labels.count(label) for label in range(n_classes)])
    return votes


def _range(values):
    present = [value for value in values if not math.isnan(value)] or [0]
    return min(present), max(present)


def _difference(first, second, categorical, low, high):
    if categorical:
        return float(first != second)
    present = [value for value in (first, second) if not math.isnan(value)]
    scaled = [(value - low) / (high - low) if high > low else 0.0 for value in present]
    if len(scaled) == 2:
        return scaled[0] - scaled[1]
    if len(scaled) == 1:
        return 1 - scaled[0] if scaled[0] < 0.5 else scaled[0]
    return 1.0
