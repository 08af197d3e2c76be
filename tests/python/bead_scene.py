import numpy as np


def scene(x, y, z):
    rows, columns = np.mgrid[:80, :160]
    distance = np.hypot(columns - x, rows - y)
    rings = np.cos(2 * np.pi * distance / (4.5 + z / 10)) * np.exp(-((distance / 10) ** 2))
    return np.rint(20000 + 12000 * rings).astype(np.uint16)
