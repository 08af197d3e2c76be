"""Camera frames to the GPU, with no copy.

with cugrab.Camera("sim") as camera:
    pipeline = cugrab.Pipeline("resize width=640 height=640 fit=letterbox | tensor")
    for frame in camera.frames():
        batch = torch.from_dlpack(pipeline(frame).tensor)
"""

from ._beads import (
    BeadTracker,
    draw_beads,
    find_beads,
    make_bead_table,
    read_bead_table,
    read_beads,
    write_bead_table,
)
from ._camera import (
    Camera,
    CameraEvent,
    CameraInfo,
    FrameCounts,
    Frames,
    list_cameras,
    reset_camera,
)
from ._core import (
    Array,
    CameraError,
    DeviceError,
    Error,
    FileError,
    Frame,
    InputError,
    __version__,
)
from ._features import FeatureError, FeatureInfo, Features, SettingProblem
from ._images import from_numpy, read_image, write_image
from ._model import Model
from ._pipeline import Box, ImageStats, Pipeline, Results, draw_boxes
from ._recorder import Recorder, RecorderCounts, RingRecorder
from ._stages import (
    balance,
    blur,
    convert,
    crop,
    defects,
    demosaic,
    detect,
    flatfield,
    flip,
    gamma,
    gray,
    infer,
    matrix,
    resize,
    rgb,
    sobel,
    stats,
    tensor,
    threshold,
    undistort,
    unpack,
)
from ._stages import map as map  # Not in __all__, where it would hide Python's own.

__all__ = [
    "Array",
    "BeadTracker",
    "Box",
    "Camera",
    "CameraError",
    "CameraEvent",
    "CameraInfo",
    "DeviceError",
    "Error",
    "FeatureError",
    "FeatureInfo",
    "Features",
    "FileError",
    "Frame",
    "FrameCounts",
    "Frames",
    "ImageStats",
    "InputError",
    "Model",
    "Pipeline",
    "Recorder",
    "RecorderCounts",
    "Results",
    "RingRecorder",
    "SettingProblem",
    "__version__",
    "balance",
    "blur",
    "convert",
    "crop",
    "defects",
    "demosaic",
    "detect",
    "draw_beads",
    "draw_boxes",
    "find_beads",
    "flatfield",
    "flip",
    "from_numpy",
    "gamma",
    "gray",
    "infer",
    "list_cameras",
    "make_bead_table",
    "matrix",
    "read_bead_table",
    "read_beads",
    "read_image",
    "reset_camera",
    "resize",
    "rgb",
    "sobel",
    "stats",
    "tensor",
    "threshold",
    "undistort",
    "unpack",
    "write_bead_table",
    "write_image",
]
