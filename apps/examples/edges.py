"""Sobel on a simulated camera."""

import cugrab

with cugrab.Camera("sim") as camera:
    camera.features["ExposureTime"] = 8000
    for frame in camera.frames(100):
        edges = cugrab.sobel(frame)
cugrab.write_image("edges.png", edges)
