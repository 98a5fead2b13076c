import copy

import numpy as np
import pytest
import rowhouse as rh
import rowhouse.torch as rt
import torch
from torch import nn
from torch.testing import assert_close

ROWS, WIDTH = 30, 6
CLOSE = {"atol": 1e-5, "rtol": 0}


def rows_of(table):
    return torch.from_numpy(table.pull(np.arange(ROWS)))


def twins(db, kind, optimizer=None, **options):
    """PyTorch's module and ours, with equal rows."""
    torch.manual_seed(0)
    theirs = getattr(nn, kind)(ROWS, WIDTH, **options)
    table = db.create_table("t", WIDTH, optimizer or rh.SGD(0.05))
    table.assign(np.arange(ROWS), theirs.weight.detach())
    return theirs, getattr(rt, kind)(table, **options)


def random_bags(step, options):
    if step % 5 == 0:
        return torch.randint(ROWS, (4, 3), dtype=torch.int32), None
    ids = torch.randint(ROWS, (step % 17,))
    inner = torch.randint(len(ids) + 1, (6,)).sort().values.tolist()
    return ids, torch.tensor([0, *inner, *[len(ids)] * options.get("include_last_offset", 0)])


@pytest.mark.parametrize("name", ["SGD", "Adagrad"])
@pytest.mark.parametrize(
    ("kind", "options", "weighted"),
    [
        ("Embedding", {}, None),
        ("Embedding", {"padding_idx": 3}, None),
        ("EmbeddingBag", {}, None),
        ("EmbeddingBag", {"mode": "mean", "padding_idx": 3, "include_last_offset": True}, None),
        ("EmbeddingBag", {"mode": "max", "padding_idx": 3}, None),
        ("EmbeddingBag", {"mode": "sum", "padding_idx": 3}, "fixed"),
        ("EmbeddingBag", {"mode": "sum", "padding_idx": 3}, "learnt"),
    ],
)
def test_100_steps_equal_pytorchs(db, name, kind, options, weighted):
    modules = theirs, ours = twins(db, kind, getattr(rh, name)(0.05), **options)
    optimizers = getattr(torch.optim, name)(theirs.parameters(), 0.05), rt.Optimizer(ours)
    schedulers = [torch.optim.lr_scheduler.StepLR(one, 30, 0.5) for one in optimizers]
    for step in range(100):
        # Two backward calls, each through two uses, make one step.
        for use in range(2):
            ids, offsets = random_bags(step + use, options)
            weights = torch.rand(ids.shape, requires_grad=weighted == "learnt")
            arguments = (
                [ids] if kind == "Embedding" else [ids, offsets, weights if weighted else None]
            )
            outputs = [module(*arguments) + 2 * module(*arguments) for module in modules]
            assert_close(*outputs, atol=1e-4, rtol=0)
            gradient, weight_gradients = torch.randn(outputs[0].shape), []
            for output in outputs:
                weights.grad = None
                output.backward(gradient)
                weight_gradients.append(weights.grad)
            assert_close(*weight_gradients, atol=1e-3, rtol=0)
        for optimizer, scheduler in zip(optimizers, schedulers, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()
    assert_close(rows_of(ours.table), theirs.weight.detach(), **CLOSE)


def test_only_training_makes_rows(db):
    table = db.create_table("t", 1, rh.SGD(1))
    bag = rt.EmbeddingBag(table, padding_idx=-5)
    sparse, ids = rt.Optimizer(bag), torch.tensor([[1, 2, -5]])
    with torch.no_grad():
        assert not bag(ids).requires_grad
    assert not nn.Sequential(bag).requires_grad_(False)(ids).requires_grad
    assert not bag.state_dict()
    bag.requires_grad_()(ids).sum().backward()
    sparse.zero_grad()
    table.assign([1], [0])
    bag.eval()(ids).sum().backward()
    sparse.step()
    assert (len(table), table.pull(1).item()) == (1, -0.5)
    bag.train()(ids).sum().backward()
    sparse.step()
    assert table.get([1, 2, -5])[1].tolist() == [True, True, False]


def test_a_gradient_that_a_dense_parameter_shares_is_scaled_once():
    rows = rt.Embedding(rh.embedded().create_table("t", 2, rh.SGD(1)))
    position, ids = nn.Parameter(torch.zeros(3, 2)), torch.arange(3)[None]
    optimizers = torch.optim.SGD([position], 1), rt.Optimizer(rows)
    scaler = torch.amp.GradScaler("cpu")
    for _ in range(2):
        scaler.scale(((rows(ids) + position[None]) * torch.ones(1, 3, 2)).sum()).backward()
    for optimizer in optimizers:
        scaler.step(optimizer)
    assert rows.table.pull(range(3)).tolist() == position.tolist() == [[-2, -2]] * 3


def test_rows_that_were_fetched_ahead_do_not_outlast_a_change(db):
    rows, ids = rt.Embedding(db.create_table("t")), torch.tensor([1])
    sparse = rt.Optimizer(rows)
    for change, value in (lambda: rows.table.assign([1], [5]), 5), (lambda: rows.table.erase(1), 0):
        rows.prefetch(ids)
        sparse.step()
        change()
        assert rows(ids).item() == value


@pytest.mark.parametrize("unscales_first", [False, True])
def test_a_scaled_step_is_unscaled_and_an_overflow_is_skipped(unscales_first):
    theirs, ours = twins(rh.embedded(), "Embedding")
    head, ids = nn.Linear(WIDTH, 1), torch.arange(4)
    for module, optimizer in (
        (theirs, torch.optim.SGD(theirs.parameters(), 0.05)),
        (ours, rt.Optimizer(ours)),
    ):
        scaler = torch.amp.GradScaler("cpu", init_scale=1024)
        for factor in 1, torch.inf, 1:
            with torch.autocast("cpu", torch.bfloat16):
                loss = head(module(ids) + module(ids + 9)).sum() * factor
            scaler.scale(loss).backward()
            if unscales_first:
                scaler.unscale_(optimizer)
            scaler.step(optimizer)
            scaler.update()
            (optimizer if unscales_first else module).zero_grad()
        assert scaler.get_scale() == 512
    assert_close(rows_of(ours.table), theirs.weight.detach(), **CLOSE)


def test_outputs_follow_the_module():
    model = nn.Sequential(rt.Embedding(rh.embedded().create_table("t", 2, rh.SGD(1))))
    sparse, ids = rt.Optimizer(model), torch.tensor([1])
    output = model.double()(ids)
    output.sum().backward()
    ids[0] = 2  # The step must not see this.
    sparse.step()
    assert output.dtype == torch.float64
    assert copy.deepcopy(model)(torch.tensor([1])).tolist() == [[-1, -1]]
    assert model.to("meta")(ids).device.type == "meta"


def test_announced_look_ups_travel_with_the_step_and_see_it(db, monkeypatch):
    first, second = (db.create_table(name, 1, rh.SGD(1)) for name in "ab")
    modules = rt.Embedding(first), rt.EmbeddingBag(second)
    sparse, ids = rt.Optimizer(modules), torch.tensor([[1]])
    trips, start = [], db._client.start_step
    monkeypatch.setattr(db._client, "start_step", lambda *step: trips.append(1) or start(*step))
    for module in modules:
        module.prefetch(ids)
    for step in range(3):
        loss = sum(module(ids).sum() for module in modules)
        assert loss.item() == -2 * step
        loss.backward()
        for module in modules:
            module.prefetch(ids)
        sparse.step()
    assert len(trips) == 4
    assert modules[0](ids + 1).item() == 0


def test_a_restored_run_repeats_the_unbroken_one(db):
    torch.manual_seed(0)
    table = db.create_table("t", WIDTH, rh.Adam(0.1), spread=1)
    model = nn.Sequential(rt.Embedding(table), nn.Dropout(), nn.Linear(WIDTH, 1))
    dense, sparse = torch.optim.Adam(model.parameters()), rt.Optimizer(model)
    parts = dense, sparse, torch.optim.lr_scheduler.MultiStepLR(sparse, [3, 5])

    def train():
        for _ in range(3):
            model(torch.randint(ROWS, (8,))).square().sum().backward()
            for part in parts:
                part.step()
            dense.zero_grad()
        return rows_of(table), model[2].weight.clone()

    train()
    rt.checkpoint("c", model, *parts, extra={"epoch": 1})
    unbroken = train()
    assert rt.restore("c", model, *parts) == {"epoch": 1}
    assert_close(train(), unbroken, atol=0, rtol=0)
    with pytest.raises(rh.Error, match=r"only the tables.*in order"):
        rt.restore("c", model, sparse, dense)
    with pytest.raises(rh.InputError, match="plain data"):
        rt.checkpoint("d", model, extra=np.random.default_rng())


def test_mistakes_are_named():
    table = rh.embedded().create_table("t", 2)
    bag, ids = rt.EmbeddingBag(table), torch.arange(3)
    with pytest.warns(UserWarning, match="Optimizer"):
        bag(ids[None]).sum().backward()
    for call, says in [
        (lambda: bag(ids.float()[None]), "torch.long"),
        (lambda: bag(ids), "offsets"),
        (lambda: bag(ids, torch.tensor([0, 2, 1])), "never descend"),
        (lambda: bag(ids, torch.tensor([0, -1])), "never descend"),
        (lambda: bag(ids[None], per_sample_weights=torch.ones(1, 3)), "mode='sum'"),
        (lambda: rt.Embedding(100, 16), "give a sparse table"),
        (lambda: rt.Optimizer(nn.Linear(1, 1)), "has no"),
        (lambda: rt.Optimizer(nn.Linear(1, 1).parameters()), "not its parameters"),
    ]:
        with pytest.raises(rh.InputError, match=says):
            call()
    sparse = rt.Optimizer(bag)
    (bag(ids[None]).sum() * torch.nan).backward()
    with pytest.raises(rh.Error, match=r"(?i)nan"):
        sparse.step()
    assert len(table) == 0
