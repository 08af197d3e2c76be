"""The manual's C++ compiles, its Python runs, and its links lead somewhere.

test_manual_commands.py runs its shell commands.
"""

import importlib.util
import os
import pathlib
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from bead_scene import scene
from conftest import lack

import cugrab

ROOT = pathlib.Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

needs_source = pytest.mark.skipif(not (ROOT / "include").exists(), reason="no source is here")

# What the fragments take as given. They may declare the same names again.
FRAGMENT = """
#include <cugrab/cugrab.hpp>
{includes}
using namespace cugrab;
void* my_alloc(std::size_t);
void my_free(void*);
extern Device device;
extern Camera camera;
extern FlowSetPool pool;
extern std::vector<FlowSet> flow_sets;
extern Acquisition acquisition, left, right;
extern Frame frame;
extern Stream stream;
extern Image bright, edges;
void fragment() {{
{body}
}}
"""


def programs(language):
    found = [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        if page.stem != "stereo"  # It needs two cameras, and test_stereo.py follows it.
        for number, code in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
        )
    ]
    assert found
    return found


def command_prefix():
    """Returns the build or the installation that the command belongs to."""
    return pathlib.Path(shutil.which("cugrab")).resolve().parents[1]


def compile_cpp(code, *options):
    folders = [
        ROOT / "include",
        *ROOT.glob("*/include"),
        *command_prefix().glob("include"),  # The build generates some headers.
        *command_prefix().glob("*/include"),
        *pathlib.Path("/usr/include").glob("opencv?"),
    ]
    compiler = [os.getenv("CXX", "c++"), "-std=c++17", *(f"-I{f}" for f in folders)]
    subprocess.run([*compiler, "-xc++", "-", *options], input=code, text=True, check=True)


@needs_source
@pytest.mark.parametrize("code", [p for p in programs("cpp") if "int main" not in p.values[0]])
def test_a_cpp_fragment_compiles(code):
    include = re.compile(r"^#include.*$", re.M)
    whole = FRAGMENT.format(includes="\n".join(include.findall(code)), body=include.sub("", code))
    compile_cpp(whole, "-fsyntax-only")


@needs_source
@pytest.mark.usefixtures("_in_empty_folder")
@pytest.mark.parametrize("code", [p for p in programs("cpp") if "int main" in p.values[0]])
def test_a_cpp_program_runs(code):
    folder = command_prefix() / "lib"
    if not (folder / "libcugrab.so").exists():
        compile_cpp(code, "-fsyntax-only")
        pytest.skip("the program compiles, but the shared library has not been built")
    brief = code.replace("Until::frames(100)", "Until::frames(3)")
    compile_cpp(brief, f"-L{folder}", f"-Wl,-rpath,{folder}", "-lcugrab", "-pthread", "-o", "app")
    printed = subprocess.check_output(["./app"], timeout=120)
    assert printed or any(pathlib.Path().rglob("*.png"))


@pytest.fixture
def given(tmp_path, monkeypatch):
    """The files and names that the Python programs take as given."""
    monkeypatch.chdir(tmp_path)
    if importlib.util.find_spec("torch") is None:
        monkeypatch.setitem(sys.modules, "torch", np)  # It has the same from_dlpack.
    stack = [scene(41, 39, z) for z in range(20)]
    pathlib.Path("beads.csv").write_text("x,y\n41,39\n")
    cugrab.write_bead_table("z.radialzlut", cugrab.make_bead_table(stack, [(41, 39)]))
    cugrab.write_image("bead.pgm", stack[9])
    subprocess.run(
        ["cugrab", "grab", "-c", "file:bead.pgm", "-n", "5", "--record", "run1"], check=True
    )
    with cugrab.Camera("file:run1") as camera:
        yield {"cugrab": cugrab, "camera": camera}


@pytest.mark.parametrize("code", programs("python"))
def test_python_runs(code, given):
    if "VideoWriter" in code:
        try:
            cugrab.VideoWriter("unwritten.mp4")
        except cugrab.InputError as error:
            lack(str(error), "CI")
    exec(code, given)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)$", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@needs_source
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    assert set(re.findall(r"^\| \[.*\]\(docs/(.*\.md)\)", PAGES[0].read_text(), re.M)) == {
        page.name for page in PAGES[1:]
    }
