"""Find out, by running a module on a few examples, how it may be given random weights."""

from collections import Counter
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves


class Plan(NamedTuple):
    classes: int
    local: dict[str, nn.Linear]  # layers whose outputs may be drawn in place of their weights
    vectorised: bool  # whether vmap can run the module


def check_module(module: nn.Module) -> None:
    """Refuse what is plain from the module's parts."""
    if not isinstance(module, nn.Module):
        raise TypeError(f"module must be a torch.nn.Module, got {type(module).__name__}.")
    for name, part in module.named_modules():
        if isinstance(part, nn.modules.batchnorm._BatchNorm) and not part.track_running_stats:
            raise ValueError(
                f"The layer {name!r} ({type(part).__name__}) uses batch statistics even in "
                "evaluation, so one example's loss depends on the others. "
                "Set track_running_stats=True, or use LayerNorm or GroupNorm."
            )
    if not any(p.requires_grad for p in module.parameters()):
        raise ValueError(
            "The module has no trainable parameter. For a fixed predictor, count its errors on "
            "unseen rows and use bounds.clopper_pearson."
        )


def logits_of(module: nn.Module, x: Tensor) -> Tensor:
    """Run the module, and check that it answers with a row of logits for each example."""
    try:
        logits = module(x)
    except RuntimeError as error:
        raise ValueError(
            f"The module cannot take examples of shape {tuple(x.shape[1:])}: {error}"
        ) from error
    if not isinstance(logits, Tensor) or logits.ndim not in (1, 2) or len(logits) != len(x):
        got = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        raise ValueError(f"The module must return one row of logits for each example, got {got}.")
    return as_columns(logits, len(x))


def as_columns(logits: Tensor, rows: int) -> Tensor:
    """A single logit is the second class's lead over the first."""
    logits = logits.reshape(rows, -1)
    return torch.cat([torch.zeros_like(logits), logits], 1) if logits.shape[1] == 1 else logits


@torch.no_grad()
def make_plan(module: nn.Module, x: Tensor, random: set[str]) -> Plan:
    """Probe a module in evaluation mode, of which the parameters named ``random`` are drawn."""
    x = torch.cat([x[:8], x[:1]])
    together = logits_of(module, x)
    if not together.isfinite().all():
        raise FloatingPointError("The module's logits are NaN or infinite.")
    close: Any = {"rtol": 1e-3, "atol": 1e-3 * together.abs().max().item()}
    if not torch.allclose(together, logits_of(module, x), **close):
        raise ValueError(
            "The module is random even in evaluation mode. If it calls F.dropout, "
            "pass training=self.training, or use nn.Dropout."
        )
    alone = [as_columns(module(row[None]), 1) for row in x]
    if not torch.allclose(together, torch.cat(alone), **close):
        raise ValueError(
            "The module's answer for one example depends on the others in its batch, as with "
            "batch statistics. The bound needs one loss for each example."
        )
    try:
        torch.vmap(lambda row: module(row[None]))(x)
    except RuntimeError:  # it branches on its data, so a probe says nothing about other inputs
        return Plan(together.shape[1], {}, vectorised=False)
    return Plan(together.shape[1], _local_layers(module, x[:1], random), vectorised=True)


def _local_layers(module: nn.Module, example: Tensor, random: set[str]) -> dict[str, nn.Linear]:
    """List the dense layers that meet one vector for each example, and share no weights."""
    layers = {name: x for name, x in module.named_modules() if type(x) is nn.Linear}
    layers = {name: x for name, x in layers.items() if not x._forward_hooks}
    shapes: dict[nn.Module, list[torch.Size]] = {layer: [] for layer in layers.values()}
    hooks = [
        layer.register_forward_hook(
            lambda layer, args, out: shapes[layer].extend(x.shape for x in args)
        )
        for layer in layers.values()
    ]
    with _CountUses() as counter:
        module(example)
    for hook in hooks:
        hook.remove()
    return {
        name: layer
        for name, layer in layers.items()
        if shapes[layer] == [(1, layer.in_features)]
        and all(counter.uses[id(p)] == 1 for p in layer.parameters())
        and {key for key, _ in layer.named_parameters(prefix=name)} <= random
        and f"{name}.weight".lstrip(".") in random
    }


class _CountUses(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.uses: Counter[int] = Counter()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.uses.update(id(x) for x in tree_leaves((args, kwargs)) if isinstance(x, nn.Parameter))
        return func(*args, **(kwargs or {}))
