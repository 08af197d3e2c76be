"""Camera frames to the GPU, with no copy.

with cugrab.Camera("sim") as camera:
    pipeline = cugrab.Pipeline("resize width=640 height=640 fit=letterbox | tensor")
    for frame in camera.frames():
        batch = torch.from_dlpack(pipeline(frame).tensor)
"""

import typing as _typing

from ._beads import (
    BeadTracker as BeadTracker,
    draw_beads as draw_beads,
    find_beads as find_beads,
    make_bead_table as make_bead_table,
    read_bead_table as read_bead_table,
    read_beads as read_beads,
    write_bead_table as write_bead_table,
)
from ._blobs import blobs as blobs
from ._calibrate import CalibrationImage as CalibrationImage, calibrate as calibrate
from ._camera import (
    Camera as Camera,
    CameraInfo as CameraInfo,
    PacketCounts as PacketCounts,
    list_cameras as list_cameras,
    reset_camera as reset_camera,
)
from ._core import (
    Array as Array,
    CameraError as CameraError,
    DeviceError as DeviceError,
    Error as Error,
    FileError as FileError,
    Frame as Frame,
    InputError as InputError,
    __version__ as __version__,
)
from ._decisions import Condition as Condition, TableWriter as TableWriter
from ._descriptions import (
    FileInfo as FileInfo,
    ModelInfo as ModelInfo,
    describe_file as describe_file,
    describe_model as describe_model,
)
from ._features import (
    FeatureError as FeatureError,
    FeatureInfo as FeatureInfo,
    Features as Features,
    SettingProblem as SettingProblem,
)
from ._feed import FrameFeed as FrameFeed
from ._frames import CameraEvent as CameraEvent, FrameCounts as FrameCounts, Frames as Frames
from ._images import (
    StackWriter as StackWriter,
    from_numpy as from_numpy,
    read_image as read_image,
    write_image as write_image,
)
from ._lens import (
    Calibration as Calibration,
    read_calibration as read_calibration,
    stereo_rectify as stereo_rectify,
)
from ._matched import MatchedSets as MatchedSets, matched as matched
from ._measurements import (
    Blob as Blob,
    BlobList as BlobList,
    Box as Box,
    ImageStats as ImageStats,
    KeyPoint as KeyPoint,
    Mask as Mask,
    OrientedBox as OrientedBox,
    draw_blobs as draw_blobs,
    draw_boxes as draw_boxes,
)
from ._model import Model as Model
from ._network import SimulatorServer as SimulatorServer, set_camera_address as set_camera_address
from ._pipeline import Pipeline as Pipeline, Results as Results
from ._recorder import (
    Recorder as Recorder,
    RecorderCounts as RecorderCounts,
    RingRecorder as RingRecorder,
)
from ._recording import Recording as Recording
from ._stage_calls import detect as detect, infer as infer, stats as stats
from ._stages import *  # noqa: F403
from ._sync import (
    ActionKeys as ActionKeys,
    ActionTrigger as ActionTrigger,
    CameraNotification as CameraNotification,
    NotificationListener as NotificationListener,
    PtpState as PtpState,
    ptp_state as ptp_state,
    send_action as send_action,
    synchronize_clocks as synchronize_clocks,
)
from ._video import VideoWriter as VideoWriter

# Type checkers cannot read a computed __all__, so they go by the imports above. The stages `bin`,
# `map` and `open` are left out, because they would hide Python's own functions.
if not _typing.TYPE_CHECKING:
    __all__ = [
        "__version__",
        *(name for name in dir() if name[0] != "_" and name not in ("bin", "map", "open")),
    ]
