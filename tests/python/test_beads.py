import numpy as np
import pytest
from bead_scene import scene

import cugrab


def test_a_bead_is_found_calibrated_and_tracked(device, tmp_path):
    beads = cugrab.find_beads(scene(41, 39, 5))
    assert beads == pytest.approx(np.array([[41, 39]]), abs=0.01)
    table = cugrab.make_bead_table((scene(41, 39, z) for z in range(20)), beads)
    cugrab.write_bead_table(tmp_path / "a.radialzlut", table)
    assert np.array_equal(cugrab.read_bead_table(tmp_path / "a.radialzlut"), table)

    cugrab.write_image(tmp_path / "frame.pgm", scene(42.3, 38.6, 11.5))
    tracker = cugrab.BeadTracker([*beads, (125, 40)], table=np.concatenate([table, table]))
    with cugrab.Camera(f"file:{tmp_path / 'frame.pgm'}", device=device) as camera:
        tracker.submit(next(camera.frames()))
        assert tracker.in_flight == 1
        found, blank = tracker.next()
    assert (found.x, found.y) == pytest.approx((42.3, 38.6), abs=0.01)
    assert (found.z, found.status) == (pytest.approx(11.5, abs=0.2), "ok")
    assert (blank.status, np.isnan(blank.x)) == ("lost", True)


def test_lists_are_read_and_drawn_and_mistakes_named(tmp_path):
    (tmp_path / "beads.csv").write_text("X;Y\n40,5;40\n")
    beads = cugrab.read_beads(tmp_path / "beads.csv")
    picture = cugrab.from_numpy(np.zeros((80, 80, 3), np.uint8))
    cugrab.draw_beads(picture, beads)
    assert picture.numpy()[10, 11].tolist() == [0, 255, 0]
    with pytest.raises(cugrab.InputError, match="bead 1"):
        cugrab.BeadTracker([*beads, (5, 5)])(scene(40, 40, 0))
    with pytest.raises(cugrab.InputError, match="pairs"):
        cugrab.BeadTracker([1, 2])
