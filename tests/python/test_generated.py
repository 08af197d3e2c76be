"""The committed files that are generated are up to date."""

import builtins
import pathlib
import runpy
import types

import pytest

import cugrab

ROOT = pathlib.Path(__file__).resolve().parents[2]
STALE = "It is stale. Run: cmake --build build --target generate"


@pytest.fixture
def generate():
    script = ROOT / "python/tools/generate.py"
    if not script.exists():
        pytest.skip("no source is here")
    return types.SimpleNamespace(**runpy.run_path(str(script)))


def test_the_manuals_table_of_stages(generate):
    page = (ROOT / "docs/operations.md").read_text("utf-8")
    assert page == generate.manual_page(page), STALE


def test_the_stages_functions(generate):
    assert (ROOT / "python/cugrab/_stages.py").read_text() == generate.stages_module(), STALE


def test_the_stub(generate):
    if not generate.built_stub().exists():
        pytest.skip("the package is not from a build with tests")
    assert (ROOT / "python/cugrab/_core.pyi").read_text() == generate.stub(), STALE


def test_every_operation_is_exported_without_hiding_a_builtin():
    operations = {stage["name"] for stage in cugrab._core.stages() if stage["is_operation"]}
    assert all(callable(getattr(cugrab, name)) for name in operations)
    assert operations - set(cugrab.__all__) == operations & set(dir(builtins))
