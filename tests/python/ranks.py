"""For test_distributed.py: trains on this rank's share of each batch. Rank 0 saves the weights."""

import sys

import rowhouse as rh
import rowhouse.torch as rt
import torch
from torch import nn

endpoints, name, out = sys.argv[1:]
torch.distributed.init_process_group("gloo")
rank, ranks = torch.distributed.get_rank(), torch.distributed.get_world_size()
torch.manual_seed(0)
table = rh.connect(endpoints).create_table(name, 4, rh.Adagrad(0.1))
table.assign(range(50), torch.randn(50, 4))
model = nn.parallel.DistributedDataParallel(nn.Sequential(rt.EmbeddingBag(table), nn.Linear(4, 1)))
dense, sparse = torch.optim.SGD(model.parameters(), 0.1), rt.Optimizer(model)
scheduler = torch.optim.lr_scheduler.ExponentialLR(sparse, 0.99)
scaler = torch.amp.GradScaler("cpu")
for step in range(100):
    ids, targets = torch.randint(50, (16, 3))[rank::ranks], torch.randn(16, 1)[rank::ranks]
    scaler.scale(nn.functional.mse_loss(model(ids), targets)).backward()
    if step == 5 and rank == 0:  # An overflow in one rank's rows alone is skipped by all.
        (model.module[0](ids).sum() * torch.inf).backward()
    for optimizer in dense, sparse:
        scaler.step(optimizer)
        optimizer.zero_grad()
    scaler.update()
    scheduler.step()
# A push of several messages must not depend on a rank that waits in a collective.
wide = rt.Embedding(table.database.create_table(f"{name}_wide", 128))
wide_optimizer, ids = rt.Optimizer(wide), torch.arange(20_000)
wide(ids).sum().backward()
wide.prefetch(ids)
wide_optimizer.step()
if rank == 0:
    wide(ids[:2])
torch.distributed.barrier()
if rank == 0:
    torch.save([torch.from_numpy(table.pull(range(50))), model.module[1].weight.detach()], out)
torch.distributed.destroy_process_group()
