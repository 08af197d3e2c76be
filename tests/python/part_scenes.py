"""Pictures of rectangular parts, whose blobs are known."""

import numpy as np

COUNTS = [2, 0, 3, 2, 1]
FIND = "threshold value=100 | blobs"


def parts(count):
    """Part i is 4 + i pixels wide and 2 high, and starts at x = 4 + 14 i, y = 6."""
    picture = np.full((24, 48), 10, np.uint8)
    for i in range(count):
        picture[6:8, 4 + 14 * i : 8 + 15 * i] = 200
    return picture


def blob(i):
    left, width = 4 + 14 * i, 4 + i
    centroid = {"x": left + (width - 1) / 2, "y": 6.5}
    return {
        "area": 2 * width,
        **centroid,
        "x1": left,
        "y1": 6,
        "x2": left + width,
        "y2": 8,
        "angle": 0,
    }


def write_parts():
    """Writes parts.npy, which has a frame for each of COUNTS."""
    np.save("parts.npy", np.stack([parts(count) for count in COUNTS]))
