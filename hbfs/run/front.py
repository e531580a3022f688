"""The subsets that no other beats in both error and size."""

from collections.abc import Iterable, Mapping


def front_sizes(errors: Mapping[int, float]) -> list[int]:
    """Of each size's least error, the sizes that do better than every smaller one."""
    sizes: list[int] = []
    for size in sorted(errors):
        if not sizes or errors[size] < errors[sizes[-1]]:
            sizes.append(size)
    return sizes


def hypervolume(sizes: Iterable[int], errors: Iterable[float], features: int) -> float:
    """The area that the points (error, size / features) dominate, up to the point (1, 1)."""
    area, least = 0.0, 1.0
    for size, error in sorted(zip(sizes, errors, strict=True)):
        if error < least:
            area += (least - error) * (1 - size / features)
            least = error
    return area
