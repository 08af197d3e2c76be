"""Tests the page in headless Chromium. CUGRAB_SCREENSHOTS names a folder for screenshots."""

import io
import os
import re
import shutil

import numpy as np
import pytest
from conftest import lack
from PIL import Image
from viewer import SMALL, eventually
from yolo_models import chosen, save_model


@pytest.fixture
def page(tmp_path, request):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        lack("Chromium or its driver is not installed", "CI")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-sandbox", "no-proxy-server", "window-size=1280,860"):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(tmp_path)})
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.find = lambda selector: driver.find_element("css selector", selector)
        yield driver
        if folder := os.environ.get("CUGRAB_SCREENSHOTS"):
            driver.save_screenshot(f"{folder}/{request.node.name}.png")
        log = driver.get_log("browser")
        assert [entry for entry in log if entry["source"] != "network"] == []


def on_screen(page):
    return np.asarray(Image.open(io.BytesIO(page.find("#picture").screenshot_as_png)).convert("L"))


def visit(page, viewer):
    page.get(viewer.url)
    # The picture, the cameras and the features are separate requests, which end in any order.
    eventually(lambda: "%" in page.find("#readout").text)
    eventually(lambda: page.find_elements("css selector", ".camera"))
    eventually(lambda: page.find_elements("css selector", ".feature"))


def hold_answer(page, ending):
    """Delays the answer to the next GET of a path. Returns the function that lets it through."""
    page.execute_script(
        """
        const [ending, plain] = [arguments[0], window.fetch];
        window.release = null;
        window.fetch = async (path, options) => {
          if (options.method || !path.endsWith(ending)) return plain(path, options);
          window.fetch = plain;
          const response = await plain(path, options);
          const blob = await response.blob();
          const json = ending === "features" && JSON.parse(await blob.text());
          await new Promise((resolve) => (window.release = resolve));
          return { ok: response.ok, blob: async () => blob, json: async () => json };
        };""",
        ending,
    )

    def release():
        await_held_answer(page)
        # The page has dealt with the answer before a timer can fire.
        page.execute_async_script("window.release(); setTimeout(arguments[0])")

    return release


def await_held_answer(page):
    eventually(lambda: page.execute_script("return Boolean(window.release)"))


def value_of(page, selector):
    """Reads the value in one step, because the page may replace the control at any moment."""
    return page.execute_script("return document.querySelector(arguments[0]).value", selector)


def download(page, button, folder, pattern):
    eventually(page.find(button).is_enabled)
    page.find(button).click()
    return eventually(lambda: list(folder.glob(pattern)))[0]


def type_into(page, selector, text):
    page.find(selector).send_keys("\ue009a\ue000", text, "\t")  # Ctrl+A selects the old text.


def test_the_picture_moves_and_follows_the_exposure(view, page):
    viewer = view("-c", "sim", "--set", "PixelFormat=BayerRG8", "--listen", "0.0.0.0")
    visit(page, viewer)
    first = on_screen(page)
    eventually(lambda: (on_screen(page) != first).mean() > 0.02)
    assert "fps" in page.find(".camera").text
    assert "mean" in page.find("#levels").text

    type_into(page, "[data-name=ExposureTime] [type=number]", "2000")
    eventually(lambda: on_screen(page).mean() < 0.5 * first.mean())
    page.find("[data-name=Gain] [type=range]").click()
    eventually(lambda: on_screen(page).mean() > 0.8 * first.mean())
    outside = "return performance.getEntriesByType('resource').map((entry) => entry.name)"
    assert all(f":{viewer.port}/" in name for name in page.execute_script(outside))


def test_features_are_searched_and_set_and_files_are_saved(view, page, tmp_path):
    viewer = view(*SMALL)
    visit(page, viewer)
    page.find("#search").send_keys("frame rate acquisition")
    eventually(lambda: "Width" not in page.find("#features").text)
    type_into(page, "#features [data-name=AcquisitionFrameRate] input", "-3")
    eventually(lambda: "0.01" in page.find("#message").text)
    type_into(page, "#features [data-name=AcquisitionFrameRate] input", "12")
    eventually(lambda: not page.find("#message").is_displayed())

    assert Image.open(download(page, "#snapshot", tmp_path, "*.png")).size == (640, 480)
    assert "AcquisitionFrameRate\t12" in download(page, "#settings", tmp_path, "*.pfs").read_text()


def test_a_slow_snapshot_is_not_lost_to_a_second_download(view, page, tmp_path):
    visit(page, view(*SMALL))
    release = hold_answer(page, "snapshot.png")
    page.find("#snapshot").click()
    if page.find("#settings").is_enabled():
        download(page, "#settings", tmp_path, "*.pfs")
    release()
    assert Image.open(eventually(lambda: list(tmp_path.glob("*.png")))[0]).size == (640, 480)
    assert "Width\t640" in download(page, "#settings", tmp_path, "*.pfs").read_text()


GAIN = "#sliders [data-name=Gain] [type=number]"
EXPOSURE = "#sliders [data-name=ExposureTime] [type=number]"


def test_a_late_answer_leaves_what_is_being_typed(view, page):
    viewer = view(*SMALL)
    visit(page, viewer)
    before = viewer.feature("ExposureTime")
    release = hold_answer(page, "features")
    type_into(page, GAIN, "3")
    await_held_answer(page)
    page.find(EXPOSURE).send_keys("\ue009a\ue000", "20")
    release()
    page.switch_to.active_element.send_keys("00")
    assert (value_of(page, EXPOSURE), viewer.feature("ExposureTime")) == ("2000", before)
    page.switch_to.active_element.send_keys("\t")
    eventually(lambda: viewer.feature("ExposureTime") == 2000)


def test_a_late_answer_undoes_no_newer_value_or_message_and_moves_no_button(view, page):
    visit(page, view(*SMALL))
    place = page.find("#snapshot").location
    release = hold_answer(page, "features")
    type_into(page, GAIN, "3")
    await_held_answer(page)
    type_into(page, EXPOSURE, "2000")
    eventually(lambda: value_of(page, "#features [data-name=ExposureTime] input") == "2000")
    type_into(page, GAIN, "-3")
    eventually(lambda: "Gain" in page.find("#message").text)
    moved = page.find("#snapshot").location != place
    release()
    shown = (value_of(page, EXPOSURE), value_of(page, GAIN), page.find("#message").is_displayed())
    assert (shown, moved) == (("2000", "3", True), False)


def test_a_control_sets_the_camera_that_it_shows(view, page):
    viewer = view(*SMALL, "-c", "sim")
    visit(page, viewer)
    release = hold_answer(page, "features")
    page.find(".camera:nth-child(2)").click()
    await_held_answer(page)
    type_into(page, GAIN, "3")
    release()
    eventually(lambda: viewer.feature("Gain") or viewer.feature("Gain", camera=1))
    assert (viewer.feature("Gain"), viewer.feature("Gain", camera=1)) == (3, 0)


def test_zoom_shows_single_pixels_and_camera_strings_stay_text(view, page, tmp_path):
    name = "<img src=x onerror=document.title=1>.png"
    pixels = np.random.default_rng(1).integers(0, 256, (301, 401), np.uint8)
    Image.fromarray(pixels).save(tmp_path / name)
    visit(page, view("-c", f"file:{name}"))
    assert name in page.find(".camera").text
    assert (page.find_elements("tag name", "img"), page.title) == ([], "cugrab")

    page.find("#zoom-pixels").click()
    page.find("#picture").click()
    eventually(lambda: page.find("#readout").text.endswith(f"200, 150 = {pixels[150, 200]}"))


def test_a_lost_camera_and_its_return_show_on_a_phone(view, page):
    phone = {"width": 375, "height": 740, "deviceScaleFactor": 2, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    viewer = view(*SMALL, "-c", "sim", "--set", "SimUnplugTime=3", "-p", "sobel")
    visit(page, viewer)
    assert page.execute_script("return document.documentElement.scrollWidth") == 375

    def shown_as_lost():
        """The camera returns by itself, so it is unplugged again if the page has missed a loss."""
        alarm, lost = page.execute_script(
            "return [document.querySelector('#alarm:not([hidden])')?.textContent ?? '',"
            " document.querySelectorAll('.camera.lost').length]"
        )
        if "stopped answering" in alarm:
            return lost
        camera = viewer.camera()
        if camera["connected"] and camera["reconnects"] not in unplugged_after:
            unplugged_after.add(camera["reconnects"])
            viewer.set("SimUnplug")
        return 0

    unplugged_after = set()
    assert eventually(shown_as_lost) == 1
    screenshot(page, "lost")

    eventually(lambda: not page.find("#alarm").is_displayed())
    eventually(lambda: "back" in page.find(".camera").text)
    first = on_screen(page)
    eventually(lambda: (on_screen(page) != first).any())


def test_blobs_are_outlined_and_counted(page, view, tmp_path):
    picture = np.zeros((100, 100), np.uint8)
    picture[40:60, 20:80] = 255
    np.save(tmp_path / "part.npy", picture)
    visit(page, view("-c", "file:part.npy", "-p", "blobs"))
    assert "1 blob" in page.find("#readout").text
    shot = np.asarray(
        Image.open(io.BytesIO(page.find("#picture").screenshot_as_png)).convert("RGB")
    )
    outline, part = np.argwhere((shot == (95, 211, 141)).all(2)), np.argwhere(shot.min(2) > 250)
    assert outline.max(0) == pytest.approx(part.max(0), abs=12)
    assert outline[:, 1].min() == pytest.approx(part[:, 1].min(), abs=12)


@pytest.mark.usefixtures("_in_empty_folder", "model_file")
def test_a_models_labels_stay_text_and_its_shapes_are_drawn(page, view):
    """The model is a mixture of tasks, and its 64 long labels would not fit into a header."""
    label = "<img src=x onerror=alert(1)></script>猫"
    rows = [[8, 16, 56, 48, 0.9, 0, 1, 48, 24, 0.9], *[[1, 9, 4, 12, 0.5, 1, 0, 0, 0, 0]] * 70]
    prototypes = np.where(np.arange(16) < 8, 1, -1) * np.ones((1, 1, 16, 1))
    metadata = {"task": "segment", "end2end": True, "kpt_shape": [1, 3]}
    save_model([chosen(*rows), prototypes], 2, (64, 64), names=[label, "猫" * 500], **metadata)
    viewer = view(*SMALL, "-p", "map expr=0 | detect model=model.onnx")
    assert len(viewer.picture().about["boxes"]) == 64
    visit(page, viewer)
    page.execute_script("""
        const plain = CanvasRenderingContext2D.prototype.fillText;
        window.painted = new Set();
        CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
          window.painted.add(text);
          plain.call(this, text, ...place);
        };""")
    painted = eventually(lambda: page.execute_script("return [...window.painted]"))
    assert sorted(painted) == [f"{label}: 0.90", "猫" * 40 + "…: 0.50"]
    assert page.find_elements("css selector", "img") == []

    screen = on_screen(page)
    height, width = screen.shape
    scale = min(width / 640, height / 480)

    def brightness(x, y):
        return screen[int(height / 2 + (y - 240) * scale), int(width / 2 + (x - 320) * scale)]

    assert 50 < brightness(310, 300) < 90, "the mask is translucent"
    assert brightness(330, 300) < 10, "the mask ends in the middle"
    assert brightness(480, 160) > 150, "the key point is solid"


def screenshot(page, name):
    if folder := os.environ.get("CUGRAB_SCREENSHOTS"):
        page.save_screenshot(f"{folder}/{name}.png")


def drag(page, tool, size, start, end):
    """Drags a rectangle between two pixels of a picture of that size, which is fitted."""
    from selenium.webdriver import ActionChains

    canvas = page.find("#picture")
    scale = min(canvas.size["width"] / size[0], canvas.size["height"] / size[1])
    start, end = (((np.array(at) - np.array(size) / 2) * scale).tolist() for at in (start, end))
    page.find(f"#tool-{tool}").click()
    eventually(lambda: page.find("#hint").is_displayed())
    if tool != "focus":
        eventually(lambda: f"{size[0]}\u00d7{size[1]} Bayer" in page.find("#readout").text)
    moves = ActionChains(page, duration=0).move_to_element_with_offset(canvas, *start)
    moves.click_and_hold().move_to_element_with_offset(canvas, *end).release().perform()


def test_a_camera_is_set_up_by_dragging_and_clicking(view, page, tmp_path):
    scene = np.full((240, 320, 3), (60, 120, 80), np.uint8)
    scene[160:, :80] = 255
    Image.fromarray(scene).save(tmp_path / "scene.png")
    camera = ["-c", "sim", "--set=SimImages=scene.png", "--set=PixelFormat=BayerRG8"]
    viewer = view(*camera, "-p", "demosaic | flip axis=x")
    visit(page, viewer)

    def on_canvas():
        return np.asarray(
            Image.open(io.BytesIO(page.find("#picture").screenshot_as_png)).convert("RGB")
        )

    eventually(lambda: "R 8." in page.find("#clipped").text)
    page.find("#clipping").click()
    eventually(lambda: (on_canvas() == (255, 0, 0)).all(2).mean() > 0.05)
    drag(page, "focus", (320, 240), (20, 20), (120, 100))
    eventually(lambda: "R 0%" in page.find("#clipped").text)

    drag(page, "balance", (320, 240), (100, 20), (200, 100))
    gains = eventually(
        lambda: re.search(r"balance r=([\d.]+) b=([\d.]+)", page.find("#gains").text)
    )
    assert (float(gains[1]), float(gains[2])) == pytest.approx((2, 1.5), rel=0.03)
    eventually(lambda: "RGB8" in page.find("#readout").text)

    drag(page, "region", (320, 240), (41, 21), (203, 143))
    eventually(lambda: "160\u00d7120 RGB8" in page.find("#readout").text)
    assert (viewer.feature("OffsetX"), viewer.feature("OffsetY")) == (40, 20)
    eventually(lambda: page.find("#raw").get_attribute("aria-pressed") == "false")
    page.find("#raw").click()
    eventually(lambda: np.ptp(np.median(on_canvas(), (0, 1))) < 6)
    page.find("#undo-region").click()
    eventually(lambda: "320\u00d7240" in page.find("#readout").text)
    eventually(lambda: value_of(page, "#layout [data-name=Width] input") == "320")
    page.find_element("xpath", "//*[@id='layout']//option[.='Mono8']").click()
    eventually(lambda: "demosaic" in page.find("#message").text)
    eventually(lambda: value_of(page, "#layout [data-name=PixelFormat] select") == "BayerRG8")

    # The simulator has no white balance, so the browser stands in for a camera that has it.
    page.execute_script("""
        const plain = window.fetch;
        window.ratios = { selected: "Green", Red: 1.5, Green: 1, Blue: 1 };
        window.fetch = async (path, options) => {
          if (!path.endsWith("features")) return plain(path, options);
          const { name, value } = JSON.parse(options.body ?? "{}");
          if (name === "BalanceRatio") ratios[ratios.selected] = value;
          if (name === "BalanceRatioSelector") ratios.selected = value;
          const usual = { available: true, categories: [], minimum: 0, maximum: 8, type: "real" };
          return Response.json([
            { ...usual, name: "BalanceRatioSelector", type: "choice", value: ratios.selected },
            { ...usual, name: "BalanceRatio", value: ratios[ratios.selected] },
          ]);
        };""")
    type_into(page, GAIN, "1")
    eventually(lambda: page.find_elements("css selector", "[data-name=BalanceRatio]"))
    drag(page, "balance", (320, 240), (100, 20), (200, 100))
    eventually(lambda: page.execute_script("return ratios.Blue != 1 && ratios.selected == 'Green'"))
    ratios = page.execute_script("return [ratios.Red, ratios.Green, ratios.Blue]")
    assert ratios == pytest.approx([3, 1, 1.5], rel=0.03)


def test_cameras_show_side_by_side_and_pause_record_and_raise_an_alarm(view, page, tmp_path):
    viewer = view(*SMALL, "-c", "sim", "--set", "0:PixelFormat=BayerRG12")
    visit(page, viewer)
    assert "ExposureControl" in [each.text for each in page.find_elements("tag name", "summary")]
    tile = eventually(lambda: page.find_elements("css selector", ".tile:not([hidden])"))[0]
    assert tile.location["x"] > page.find("#picture").location["x"]
    first = tile.screenshot_as_png
    eventually(lambda: tile.screenshot_as_png != first)

    viewer.set("TriggerMode", "On", camera=1)
    page.find("#record").click()
    eventually(lambda: "Recording:" in page.find("#recording").text)
    page.find("#pause").click()
    eventually(lambda: viewer.camera()["paused"] and viewer.camera()["recording"]["recorded"])
    eventually(lambda: "No frame has come" in tile.text)
    assert not page.find("#alarm").is_displayed()
    screenshot(page, "two-cameras")
    page.find("#record").click()
    eventually(lambda: "Recorded" in page.find("#recording").text)
    assert len(list(tmp_path.glob("recordings/*-cam0/frames.raw"))) == 1

    tile.click()
    eventually(lambda: "No frame has come" in page.find("#alarm").text)
    viewer.set("TriggerMode", "Off", camera=1)
    eventually(lambda: not page.find("#alarm").is_displayed())
