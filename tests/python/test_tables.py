import numpy as np
import pytest
import rowhouse as rh
from numpy.testing import assert_allclose, assert_array_equal


def floats(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def test_tables_are_opened_listed_and_dropped(db):
    made = db.create_table("wörter", width=2, mean=3, precision="bf16", retention={"max_age": 9})
    assert db.tables() == ["wörter"]
    assert "wörter" in db
    assert db["wörter"].pull([5]).tolist() == [[3, 3]]
    with pytest.raises(rh.InputError, match="width"):
        db.create_table("wörter", width=3)
    db.drop_table("wörter")
    with pytest.raises(KeyError, match="no table"):
        db["wörter"]
    with pytest.raises(rh.NotFoundError, match="dropped"):
        made.pull([5])


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64, ">i4"])
def test_a_negative_key_means_the_same_64_bits(db, dtype):
    table = db.create_table("t")
    table.assign(np.array([-1, 3], dtype), [1, 2])
    assert table.pull([[2**64 - 1, -1], [3, 4]]).tolist() == [[[1], [1]], [[2], [0]]]
    assert table.pull(np.array([3], np.uint16)).tolist() == [[2]]


def test_rows_are_pushed_added_erased_and_scanned(db):
    table = db.create_table("t", width=2, optimizer=rh.Adagrad(1))
    table.push([7, 7, 8], [[3, 1], [4, 1], [-1, -1]])
    table.add([8, 9], np.float32([[1, 0, 1, 0]] * 2)[:, ::2])  # It is not contiguous.
    table.erase([9])
    table.push([], [])
    rows, found = table.get([7, 8, 9])
    assert_allclose(rows, [[-1, -1], [2, 2], [0, 0]])
    assert found.tolist() == [True, True, False]
    assert len(table) == 2
    assert {key for keys, _ in table.scan() for key in keys.tolist()} == {7, 8}
    table.learning_rate = 0.1
    assert db["t"].learning_rate == 0.1


def test_a_dense_table_takes_no_keys(db):
    table = db.create_table("t", width=2, optimizer=rh.SGD(1), kind="dense", rows=3)
    table.push(None, floats(3, 2))
    assert_array_equal(table.pull(), -floats(3, 2))


@pytest.mark.parametrize(
    ("optimizer", "moved"),
    [
        (rh.SGD(0.5, decay_steps=2), 1.5),
        (rh.Momentum(0.5, momentum=0.5), 2.5),
        (rh.Adagrad(0.5), 0.5 + 0.5**1.5),
        (rh.RowwiseAdagrad(0.5), 0.5 + 0.5**1.5),
        (rh.Adam(0.5), 1),
        (rh.Ftrl(0.5, l1=9), 0),
    ],
)
def test_each_optimiser_takes_its_rate_first(optimizer, moved):
    table = rh.embedded().create_table("t", optimizer=optimizer)
    for _ in range(2):
        table.push([1], [-2])
    assert table.pull(1) == pytest.approx([moved], abs=1e-4)


def test_top_k_equals_a_plain_computation(db):
    table, rows, queries = db.create_table("t", width=8), floats(500, 8), floats(3, 8, seed=1)
    table.assign(np.arange(500), rows)
    order = np.argsort(-queries @ rows.T)
    keys, scores = table.top_k(queries, 4)
    assert_array_equal(keys, order[:, :4])
    assert_allclose(scores[:, 0], (queries @ rows.T).max(axis=1), rtol=1e-5)
    own = [order[0, :2], set(), [int(order[2, 0])]]
    assert table.top_k(queries, 1, exclude=own)[0].tolist() == [
        [order[0, 2]],
        [order[1, 0]],
        [order[2, 1]],
    ]
    assert table.top_k(queries[0], 1, exclude=order[0, :1])[0].tolist() == [order[0, 1]]
    assert table.top_k(rows[:2] * 9, 1, "cosine")[0].tolist() == [[0], [1]]
    scores = table.top_k(queries, 999, exclude=[[], [1], [1]])[1]
    assert np.isinf(scores).sum(axis=1).tolist() == [0, 1, 1]


def test_a_checkpoint_returns_its_extra(db):
    table = db.create_table("t")
    db.checkpoint("day1", extra=b"\0dense")
    db.checkpoint("day2")
    table.assign([1], [1])
    assert db.restore("day1") == b"\0dense"
    assert db.restore("day2") == b""
    assert len(table) == 0
    db.delete_checkpoint("day2")
    assert db.checkpoints() == ["day1"]
    with pytest.raises(KeyError):
        db.restore("day2")
    with pytest.raises(rh.InputError, match="cannot name"):
        db.checkpoint("../x")


def test_hashed_keys_never_change():
    hashes = [11702717150590708234] * 3 + [10100299088995696878, 18204001759210062674]
    assert rh.hash_keys(["7", 7, np.int64(7), "é", ""], field="user").tolist() == hashes
    assert rh.hash_keys(["7"], field="item")[0] != hashes[0]
    with pytest.raises(TypeError, match="missing"):
        rh.hash_keys(["7", None])


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda t: t.pull([1.5]), "astype"),
        (lambda t: t.pull(["a"]), "hash_keys"),
        (lambda t: t.pull([2**64]), "64 bits"),
        (lambda t: t.pull([[1], [2, 3]]), "rectangular"),
        (lambda t: t.pull(), "give keys"),
        (lambda t: t.push([1], np.ones((1, 2))), "float32"),
        (lambda t: t.push([1], floats(2, 1)), r"\(1, 2\)"),
        (lambda t: t.assign([1, 2], floats(4)), r"\(2, 2\)"),
        (lambda t: t.add([1], [[1, np.nan]]), "(?i)nan"),
        (lambda t: t.top_k(floats(1, 3), 1), r"\(n, 2\)"),
        (lambda t: t.top_k(floats(1, 2), 1, "l2"), "cosine"),
        (lambda t: t.top_k(floats(1, 2), 1, exclude=[[1], [2]]), "one for each"),
        (lambda t: setattr(t, "learning_rate", -1), "rate"),
        (lambda t: setattr(t, "learning_rate", 1e300), "rate"),
        (lambda t: t.database.create_table("u", widht=2), "widht"),
        (lambda t: t.database.create_table("u", width=-2), "width"),
        (lambda t: t.database.create_table("u", optimizer="adam"), "Adagrad"),
        (lambda t: t.database[3], "str"),
    ],
)
def test_a_wrong_argument_says_what_to_do_and_changes_nothing(call, says):
    table = rh.embedded().create_table("t", width=2)
    with pytest.raises(rh.Error, match=says):
        call(table)
    assert (len(table), table.database.tables()) == (0, ["t"])
