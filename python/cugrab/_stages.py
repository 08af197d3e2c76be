# The build's target `generate` writes this file from the stages' definitions.
"""Each function runs one stage. Several stages are faster as one Pipeline, which fuses them."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from numpy.typing import NDArray

from ._core import Array
from ._images import Image, Path
from ._lens import Calibration
from ._stage_calls import run_stage

__all__ = [
    "unpack",
    "demosaic",
    "gray",
    "rgb",
    "convert",
    "crop",
    "flip",
    "rotate",
    "warp",
    "remap",
    "resize",
    "bin",
    "blur",
    "median",
    "sobel",
    "threshold",
    "erode",
    "dilate",
    "open",
    "close",
    "difference",
    "flatfield",
    "defects",
    "balance",
    "matrix",
    "gamma",
    "undistort",
    "map",
    "polar",
    "tensor",
]


def unpack(
    image: Image,
) -> Array:
    """Unpacks packed or big-endian samples into 16-bit words, with their values unchanged.
    """
    result = run_stage("unpack", image)
    return cast("Array", result)


def demosaic(
    image: Image,
    *,
    method: Literal["malvar", "bilinear", "best"] = "malvar",
) -> Array:
    """Debayers an image to RGB of the same depth.

    method: Chooses the interpolation. The method best is the most accurate and the slowest.
    """
    result = run_stage("demosaic", image, method=method)
    return cast("Array", result)


def gray(
    image: Image,
) -> Array:
    """Converts an image to Mono. The result is (9798 R + 19235 G + 3735 B + 16384) >> 15, as in
    OpenCV, or the Y of a YUV image.
    """
    result = run_stage("gray", image)
    return cast("Array", result)


def rgb(
    image: Image,
) -> Array:
    """Converts an image to RGB. YUV is read as full-range BT.601, and alpha is dropped.
    """
    result = run_stage("rgb", image)
    return cast("Array", result)


def convert(
    image: Image,
    bits: Literal[8, 16, "f32"],
) -> Array:
    """Changes the bit depth, and rescales the full range. The range of floats is 0 to 1.

    bits: Sets the type of the result's samples.
    """
    result = run_stage("convert", image, bits=bits)
    return cast("Array", result)


def crop(
    image: Image,
    *,
    x: int = 0,
    y: int = 0,
    width: int,
    height: int,
) -> Array:
    """Keeps a region of interest. Cropping a Bayer image can change its pattern, and the result's
    format says so.

    x: Sets the region's left edge.
    y: Sets the region's top edge.
    width: Sets the region's width.
    height: Sets the region's height.
    """
    result = run_stage("crop", image, x=x, y=y, width=width, height=height)
    return cast("Array", result)


def flip(
    image: Image,
    axis: Literal["x", "y"],
) -> Array:
    """Mirrors an image. Flipping a Bayer image changes its pattern, and the result's format says
    so.

    axis: The axis x mirrors left to right, and y top to bottom.
    """
    result = run_stage("flip", image, axis=axis)
    return cast("Array", result)


def rotate(
    image: Image,
    angle: Literal[90, 180, 270],
) -> Array:
    """Turns an image clockwise. Rotating a Bayer image changes its pattern, and the result's format
    says so.

    angle: Sets the angle in degrees.
    """
    result = run_stage("rotate", image, angle=angle)
    return cast("Array", result)


def warp(
    image: Image,
    matrix: Sequence[float] | Sequence[Sequence[float]] | NDArray[Any],
    *,
    width: int | None = None,
    height: int | None = None,
) -> Array:
    """Applies an affine or a perspective transform, by bilinear interpolation. Everything outside
    the input is black.

    matrix: Gives six or nine numbers, row by row, that map the input's pixels to the result's
        pixels, as in OpenCV's warpAffine and warpPerspective.
    width: Sets the result's width, if it is not the input's.
    height: Sets the result's height, if it is not the input's.
    """
    result = run_stage("warp", image, matrix=matrix, width=width, height=height)
    return cast("Array", result)


def remap(
    image: Image,
    map: Path | NDArray[Any],
    *,
    border: Literal["replicate", "black"] = "replicate",
) -> Array:
    """Moves pixels by a table, with bilinear interpolation, as OpenCV's remap does.

    map: Names a .npy file of (height, width, 2) floats, with the x and y in the input of each pixel
        of the result. A NaN gives black.
    border: Says what lies outside the input.
    """
    result = run_stage("remap", image, map=map, border=border)
    return cast("Array", result)


def resize(
    image: Image,
    width: int,
    height: int,
    *,
    filter: Literal["bilinear", "area", "nearest"] = "bilinear",
    fit: Literal["stretch", "letterbox", "corner"] = "stretch",
    fill: int = 0,
    enlarge: bool = True,
) -> Array:
    """Scales an image, with the same geometry as OpenCV's resize.

    width: Sets the result's width.
    height: Sets the result's height.
    filter: Chooses the interpolation.
    fit: A letterbox keeps the aspect ratio and centres the picture. With corner, the picture lies
        at the top left instead.
    fill: Sets the value of the padding.
    enlarge: Turn this off to have letterbox and corner only pad a small picture.
    """
    result = run_stage("resize", image, width=width, height=height, filter=filter, fit=fit, fill=fill, enlarge=enlarge)
    return cast("Array", result)


def bin(
    image: Image,
    size: int,
) -> Array:
    """Shrinks an image, by taking the mean of each square block. A Bayer image is binned colour by
    colour. Rows and columns that do not fill a block are left out.

    size: Sets the block's width, from 1 to 32.
    """
    result = run_stage("bin", image, size=size)
    return cast("Array", result)


def blur(
    image: Image,
    size: int,
    *,
    kind: Literal["gaussian", "box"] = "gaussian",
    sigma: float = 0,
) -> Array:
    """Smooths an image, with OpenCV's coefficients.

    size: Sets the filter's width, which is odd and from 1 to 31.
    kind: Chooses the filter.
    sigma: Sets the Gaussian's standard deviation in pixels. At 0 it follows from the size.
    """
    result = run_stage("blur", image, size=size, kind=kind, sigma=sigma)
    return cast("Array", result)


def median(
    image: Image,
    size: Literal[3, 5],
) -> Array:
    """Removes salt-and-pepper noise and keeps edges. Each sample becomes the median of the square
    around it.

    size: Sets the square's width.
    """
    result = run_stage("median", image, size=size)
    return cast("Array", result)


def sobel(
    image: Image,
    *,
    norm: Literal["l1", "l2"] = "l1",
) -> Array:
    """Finds edges, as the magnitude of the 3x3 Sobel gradient.

    norm: The norm l1 is |gx| + |gy|, and l2 is the Euclidean length.
    """
    result = run_stage("sobel", image, norm=norm)
    return cast("Array", result)


def threshold(
    image: Image,
    value: int | Literal["otsu"] | None = None,
    *,
    window: int | None = None,
    offset: int | None = None,
    invert: bool = False,
) -> Array:
    """Makes a binary image. Samples above a level become the maximum, and the others become 0. Give
    either value or window.

    value: Sets the highest sample that becomes 0. The word otsu finds that level for each frame, by
        Otsu's method.
    window: Makes the threshold adaptive. The level is the mean of a square of this width, which is
        odd and from 3 to 181.
    offset: Lowers an adaptive level by this much.
    invert: Swaps the two results, to find dark objects.
    """
    result = run_stage("threshold", image, value=value, window=window, offset=offset, invert=invert)
    return cast("Array", result)


def erode(
    image: Image,
    size: int,
    *,
    shape: Literal["rect", "ellipse"] = "rect",
) -> Array:
    """Shrinks bright areas. Each sample becomes the minimum under the structuring element.

    size: Sets the element's width, which is odd and from 1 to 31.
    shape: Chooses the structuring element.
    """
    result = run_stage("erode", image, size=size, shape=shape)
    return cast("Array", result)


def dilate(
    image: Image,
    size: int,
    *,
    shape: Literal["rect", "ellipse"] = "rect",
) -> Array:
    """Grows bright areas. Each sample becomes the maximum under the structuring element.

    size: Sets the element's width, which is odd and from 1 to 31.
    shape: Chooses the structuring element.
    """
    result = run_stage("dilate", image, size=size, shape=shape)
    return cast("Array", result)


def open(
    image: Image,
    size: int,
    *,
    shape: Literal["rect", "ellipse"] = "rect",
) -> Array:
    """Removes bright specks and thin bridges, by eroding and then dilating.

    size: Sets the element's width, which is odd and from 1 to 31.
    shape: Chooses the structuring element.
    """
    result = run_stage("open", image, size=size, shape=shape)
    return cast("Array", result)


def close(
    image: Image,
    size: int,
    *,
    shape: Literal["rect", "ellipse"] = "rect",
) -> Array:
    """Fills small dark holes and gaps, by dilating and then eroding.

    size: Sets the element's width, which is odd and from 1 to 31.
    shape: Chooses the structuring element.
    """
    result = run_stage("close", image, size=size, shape=shape)
    return cast("Array", result)


def difference(
    image: Image,
    reference: Path | Image,
) -> Array:
    """Gives the absolute difference from a reference image, such as a good part or the empty scene.

    reference: Names an image of the input's size, or of one row.
    """
    result = run_stage("difference", image, reference=reference)
    return cast("Array", result)


def flatfield(
    image: Image,
    *,
    dark: Path | Image | None = None,
    flat: Path | Image,
) -> Array:
    """Corrects uneven light and sensor response. The result is (v - dark) * mean / (flat - dark).
    The mean is taken of flat - dark in each colour, so the white balance stays. An image of one row
    serves every row, for line-scan cameras.

    dark: Names an image that was taken without light.
    flat: Names an image of an evenly lit surface.
    """
    result = run_stage("flatfield", image, dark=dark, flat=flat)
    return cast("Array", result)


def defects(
    image: Image,
    map: Path | Image,
) -> Array:
    """Repairs hot and dead pixels. Each is replaced by the mean of the good pixels among its eight
    nearest neighbours of the same colour.

    map: Names an image in which the bad pixels are non-zero.
    """
    result = run_stage("defects", image, map=map)
    return cast("Array", result)


def balance(
    image: Image,
    *,
    r: float = 1,
    g: float = 1,
    b: float = 1,
    auto: Literal["grayworld"] | None = None,
) -> Array:
    """Sets the white balance, by multiplying each colour by a gain from 0 to 32.

    r: Sets the gain for red.
    g: Sets the gain for green.
    b: Sets the gain for blue.
    auto: Finds gains for each frame, which bring the means of red and blue to green's mean. They
        multiply r, g and b.
    """
    result = run_stage("balance", image, r=r, g=g, b=b, auto=auto)
    return cast("Array", result)


def matrix(
    image: Image,
    values: Sequence[float] | Sequence[Sequence[float]] | NDArray[Any],
) -> Array:
    """Applies a 3x3 colour correction matrix.

    values: Gives the nine factors row by row, each from -32 to 32.
    """
    result = run_stage("matrix", image, values=values)
    return cast("Array", result)


def gamma(
    image: Image,
    value: float | Literal["srgb"],
) -> Array:
    """Applies gamma correction. Each sample, as a fraction of the maximum, is raised to the power 1
    / value.

    value: Sets the gamma, from 0.01 to 100. Values above 1 brighten. The word srgb encodes linear
        light with the sRGB curve.
    """
    result = run_stage("gamma", image, value=value)
    return cast("Array", result)


def undistort(
    image: Image,
    calibration: Path | Calibration | None = None,
    *,
    rectify: Literal["no", "yes", "left", "right"] = "no",
    border: Literal["replicate", "black"] = "replicate",
    model: Literal["pinhole", "fisheye"] | None = None,
    size: Sequence[float] | Sequence[Sequence[float]] | NDArray[Any] | None = None,
    camera_matrix: Sequence[float] | Sequence[Sequence[float]] | NDArray[Any] | None = None,
    distortion: Sequence[float] | Sequence[Sequence[float]] | NDArray[Any] | None = None,
    rotation: Sequence[float] | Sequence[Sequence[float]] | NDArray[Any] | None = None,
    projection: Sequence[float] | Sequence[Sequence[float]] | NDArray[Any] | None = None,
) -> Array:
    """Removes the distortion of a pinhole or fisheye lens by bilinear interpolation, and can
    rectify one side of a stereo pair.

    calibration: Names a calibration file from OpenCV, ROS or Kalibr.
    rectify: With no, the result keeps the camera matrix. yes applies the rectification and
        projection of a ROS file. left and right choose a side of a stereo file.
    border: Says what lies outside the input.
    model: Names the lens model, if the calibration does not.
    size: Gives the width and height that were calibrated, if the calibration does not.
    camera_matrix: Gives OpenCV's K, in place of a file.
    distortion: Gives OpenCV's D, with camera_matrix.
    rotation: Gives OpenCV's R1 or R2, with camera_matrix.
    projection: Gives OpenCV's P1, P2 or new camera matrix, with camera_matrix.
    """
    result = run_stage("undistort", image, calibration=calibration, rectify=rectify, border=border, model=model, size=size, camera_matrix=camera_matrix, distortion=distortion, rotation=rotation, projection=projection)
    return cast("Array", result)


def map(
    image: Image,
    expr: str,
) -> Array:
    """Computes each sample from an expression.

    expr: Gives the expression, which may use the sample v and its position x and y.
    """
    result = run_stage("map", image, expr=expr)
    return cast("Array", result)


def polar(
    image: Image,
    output: Literal["dolp", "aolp", "intensity", "angles"],
) -> Array:
    """Reads a polarised sensor, and gives one pixel for each 2x2 block of angles.

    output: The degree of linear polarisation, dolp, and its angle in radians, aolp, are floats. The
        intensity is the block's mean. With angles, the pictures at 0 and 45 degrees lie above those
        at 90 and 135 degrees in one image.
    """
    result = run_stage("polar", image, output=output)
    return cast("Array", result)


def tensor(
    image: Image,
    *,
    layout: Literal["nchw", "nhwc"] = "nchw",
    type: Literal["f32", "f16"] = "f32",
    order: Literal["rgb", "bgr"] | None = None,
    scale: float | None = None,
    mean: float | Sequence[float] = 0,
    std: float | Sequence[float] = 1,
) -> Array:
    """Makes a model's input, as a batch of one image. Each element is (v * scale - mean) / std.

    layout: Chooses the order of the axes.
    type: Chooses the type of the elements.
    order: Chooses the order of the channels, and makes three channels of a Mono image. Without it,
        colour is in RGB order.
    scale: Multiplies each sample. Without it, the full range becomes 0 to 1.
    mean: Gives one mean, or a mean for each of three channels.
    std: Gives one standard deviation, or a deviation for each of three channels.
    """
    result = run_stage("tensor", image, layout=layout, type=type, order=order, scale=scale, mean=mean, std=std)
    return cast("Array", result)
