"""The installed package as a whole: what it needs and holds, and its documented examples."""

import doctest
import importlib.metadata
import re
import sys

import pytest
import rowhouse as rh
from support import COMMAND, ROOT, labelled_texts, run


@pytest.mark.parametrize(
    "modules", ["rowhouse, torch, pyarrow, zmq", "torch, pyarrow, zmq, rowhouse"]
)
def test_it_imports_before_and_after_others(servers, modules):
    program = f"""import {modules}; zmq.Context().socket(zmq.DEALER).close()
print(rowhouse.connect("{servers.endpoints}").create_table("t").pull(torch.arange(2)).size)"""
    assert run(sys.executable, "-c", program) == "2\n"


def test_the_wheel_needs_only_numpy_and_has_its_notices():
    assert run(COMMAND, "--version") == f"rowhouse {rh.__version__}\n"
    needs = [need for need in importlib.metadata.requires("rowhouse") if "extra" not in need]
    assert [need.partition(">")[0] for need in needs] == ["numpy"]
    files = " ".join(map(str, importlib.metadata.files("rowhouse")))
    if "Tag: py3-none-linux_x86_64" in importlib.metadata.distribution("rowhouse").read_text(
        "WHEEL"
    ):
        # Built with conda-forge, it bundles no library and so owes no notice.
        assert "rowhouse.libs" not in files
        return
    for notice in "libzmq5.txt", "librocksdb", "LGPL", "SOURCES.txt":
        assert f"licenses/{notice}" in files


def test_importing_it_loads_no_optional_package():
    program = "import sys, rowhouse; print({'torch', 'pyarrow', 'sklearn'} & sys.modules.keys())"
    assert run(sys.executable, "-c", program) == "set()\n"


def test_the_docstrings_are_true():
    for module in rh, sys.modules[rh.hash_keys.__module__]:
        failed, attempted = doctest.testmod(module)
        assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_python_runs(tmp_path, page):
    rows = "".join(f"{label},{text}\n" for text, label in zip(*labelled_texts(300), strict=True))
    (tmp_path / "train.csv").write_text("label,text\n" + rows)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert "business" in "".join(run(sys.executable, "-c", block, cwd=tmp_path) for block in blocks)
    run(COMMAND, "launch", "--pservers=2", "--trainers=2", "--input=train.csv", cwd=tmp_path)
