"""The `blobs` stage as a function."""

from typing import Literal, cast

from ._images import Image
from ._measurements import BlobList
from ._stage_calls import run_stage


def blobs(
    image: Image,
    *,
    min_area: int = 1,
    max_area: int | None = None,
    connectivity: Literal[8, 4] = 8,
    limit: int = 1000,
) -> BlobList:
    """Finds and measures connected non-zero pixels, and waits for the list.

    Blobs with fewer pixels than `min_area` or more than `max_area` are left out. At a
    `connectivity` of 8, pixels that touch at a corner are connected. The list holds at most `limit`
    blobs.
    """
    areas = {"min_area": min_area, "max_area": max_area}
    return cast(
        BlobList, run_stage("blobs", image, connectivity=connectivity, limit=limit, **areas)
    )
