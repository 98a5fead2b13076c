import sys

import numpy as np
import pandas as pd
import pytest
import rowhouse as rh
from numpy.testing import assert_array_equal
from safetensors.numpy import load_file, save_file
from support import ROOT, run

SUFFIXES = pytest.mark.parametrize("suffix", [".parquet", ".safetensors"])
KEYS = np.random.default_rng(0).integers(2**64, size=30_000, dtype=np.uint64)
VALUES = np.random.default_rng(1).standard_normal((len(KEYS), 5), np.float32)


@SUFFIXES
def test_a_loaded_state_trains_on_to_the_same_bits(db, tmp_path, suffix):
    original, copy = (db.create_table(name, 5, rh.Adam(0.1)) for name in "ab")
    original.save(tmp_path / f"t{suffix}", with_state=True)
    copy.load(tmp_path / f"t{suffix}")
    original.push(KEYS, VALUES)
    original.save(tmp_path / f"t{suffix}", with_state=True)
    copy.load(tmp_path / f"t{suffix}")
    for table in original, copy:
        table.push(KEYS, VALUES[::-1])
    assert_array_equal(copy.pull(KEYS), original.pull(KEYS))


@SUFFIXES
def test_the_first_format_still_loads(suffix):
    """Never write the samples anew."""
    table = rh.embedded().create_table("t", 2, rh.Momentum(1, momentum=0.5))
    table.load(ROOT / f"tests/python/format_1/table{suffix}")
    table.push([7, -1], np.zeros((2, 2), np.float32))
    assert table.pull([7, -1]).tolist() == [[-1.5, -3], [-4.5, -6]]


def test_other_programs_read_and_write_the_files(tmp_path):
    db = rh.embedded()
    table = db.create_table("t", 5)
    save_file({"keys": KEYS.view(np.int64), "values": VALUES}, tmp_path / "theirs.safetensors")
    table.load(tmp_path / "theirs.safetensors")
    table.save(tmp_path / "ours.safetensors")
    table.save(tmp_path / "ours.parquet")
    tensors, frame = (
        load_file(tmp_path / "ours.safetensors"),
        pd.read_parquet(tmp_path / "ours.parquet"),
    )
    assert_array_equal(tensors["values"][tensors["keys"].argsort()], VALUES[KEYS.argsort()])
    assert_array_equal(np.stack(frame.sort_values("key")["values"]), VALUES[KEYS.argsort()])
    pd.DataFrame({"id": [3], "embedding": [[0.5] * 5]}).to_parquet(tmp_path / "theirs.parquet")
    table.load(tmp_path / "theirs.parquet")
    assert table.pull(3).tolist() == [0.5] * 5


@SUFFIXES
def test_a_wrong_file_changes_nothing(tmp_path, suffix):
    db, path = rh.embedded(), tmp_path / f"t{suffix}"
    source = db.create_table("source", 5, rh.Adagrad())
    source.assign(KEYS, VALUES)
    source.save(path, with_state=True)
    narrow, plain = db.create_table("narrow", 4, rh.Adagrad()), db.create_table("plain", 5)
    with pytest.raises(rh.InputError, match="5 floats"):
        narrow.load(path)
    with pytest.raises(rh.InputError, match="with_state=False"):
        plain.load(path)
    whole = path.read_bytes()
    late = len(whole) * 3 // 4
    for damaged in b"", b"key,values\n", whole[:-99], whole[:late] + b"rot" + whole[late + 3 :]:
        path.write_bytes(damaged)
        with pytest.raises(rh.InputError, match="damaged"):
            plain.load(path, with_state=False)
    assert len(narrow) == len(plain) == 0


@SUFFIXES
def test_memory_does_not_grow_with_the_table(servers, tmp_path, suffix):
    """The table has 256 MB, in the servers."""
    program = """if True:
        import resource, sys, numpy, pyarrow.parquet, rowhouse
        table = rowhouse.connect(sys.argv[1]).create_table("t", 256)
        def peak_with(pieces):
            for piece in range(pieces):
                rows = numpy.random.rand(1024, 256).astype("f")
                table.assign(numpy.arange(1024) + 1024 * piece, rows)
            table.save(sys.argv[2])
            table.load(sys.argv[2])
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        small = peak_with(32)
        print(peak_with(256) - small)
    """
    assert int(run(sys.executable, "-c", program, servers.endpoints, tmp_path / f"t{suffix}")) < 64
