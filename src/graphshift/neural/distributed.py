"""Data parallelism under torchrun.

Each process encodes its share of a batch's graphs. The rows for each graph are then gathered, so every
process computes the same loss over the whole batch, as the nuclear norm requires. Gradients flow back into
a process's own graphs, and are averaged.
"""

import atexit
import os
from collections.abc import Sequence

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor


class Team:
    """The processes that train one model together: just this one, unless torchrun started more."""

    def __init__(self, device: torch.device) -> None:
        self.device, self.rank, self.size = device, 0, 1
        if int(os.environ.get("WORLD_SIZE", 1)) > 1 and {"RANK", "MASTER_ADDR"} <= os.environ.keys():
            if not dist.is_initialized():
                if device.type == "cuda":
                    dist.init_process_group("nccl", device_id=device)
                else:
                    dist.init_process_group("gloo")
                atexit.register(_leave)
            self.rank, self.size = dist.get_rank(), dist.get_world_size()

    def share(self, count: int) -> np.ndarray:
        """This process's slots among `count`. They interleave, as one domain's graphs may be larger."""
        return np.arange(self.rank, count, self.size)

    def gather(self, own: Tensor, count: int) -> Tensor:
        """The rows for all `count` slots, given this process's."""
        if self.size == 1:
            return own
        whole = own.new_zeros(count, *own.shape[1:])
        whole[self.rank :: self.size] = own.detach()
        dist.all_reduce(whole)
        # Adds zero. Only this process has these rows' gradient, so it is scaled to survive the averaging.
        whole[self.rank :: self.size] += self.size * (own - own.detach())
        return whole

    def average(self, gradients: Sequence[Tensor | None]) -> list[Tensor | None]:
        """The mean of each gradient over the processes, in one exchange."""
        if self.size == 1:
            return list(gradients)
        present = [gradient.flatten() for gradient in gradients if gradient is not None]
        flat = torch.cat(present)
        dist.all_reduce(flat)
        pieces = iter((flat / self.size).split([len(gradient) for gradient in present]))
        return [None if gradient is None else next(pieces).view(gradient.shape) for gradient in gradients]

    def broadcast(self, content: bytes) -> bytes:
        """The first process's `content`."""
        if self.size == 1:
            return content
        length = torch.tensor([len(content)], device=self.device)
        dist.broadcast(length, 0)
        data = np.frombuffer(content, np.uint8) if self.rank == 0 else np.zeros(int(length), np.uint8)
        tensor = torch.tensor(data, device=self.device)
        if len(tensor):
            dist.broadcast(tensor, 0)
        return tensor.cpu().numpy().tobytes()

    def agree(self, content: bytes) -> bool:
        """Whether every process has the same `content`."""
        if self.size == 1:
            return True
        dissent = torch.tensor([int(self.broadcast(content) != content)], device=self.device)
        dist.all_reduce(dissent)
        return not dissent.item()


def _leave() -> None:
    if dist.is_initialized():
        dist.destroy_process_group()
