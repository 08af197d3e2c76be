"""In headless Chromium. CUGRAB_SCREENSHOTS names a folder for pictures of each test's end."""

import io
import os
import shutil

import numpy as np
import pytest
from conftest import lack
from PIL import Image
from viewer import SMALL, eventually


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
    eventually(lambda: "%" in page.find("#readout").text)


def type_into(page, selector, text):
    eventually(lambda: page.find_elements("css selector", selector))
    page.find(selector).send_keys("\ue009a\ue000", text, "\t")  # Ctrl+A first.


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

    for button in ("#snapshot", "#settings"):
        page.find(button).click()
    assert Image.open(eventually(lambda: list(tmp_path.glob("*.png")))[0]).size == (640, 480)
    settings = eventually(lambda: list(tmp_path.glob("*.pfs")))[0].read_text()
    assert "AcquisitionFrameRate\t12" in settings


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
    viewer.set("SimUnplug")
    eventually(lambda: "stopped answering" in page.find("#alarm").text)
    assert len(page.find_elements("css selector", ".camera.lost")) == 1
    if folder := os.environ.get("CUGRAB_SCREENSHOTS"):
        page.save_screenshot(f"{folder}/lost.png")

    eventually(lambda: not page.find("#alarm").is_displayed())
    assert "back" in page.find(".camera").text
    first = on_screen(page)
    eventually(lambda: (on_screen(page) != first).any())
