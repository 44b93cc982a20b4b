"""Minimise a bound over a posterior's free parameters."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

_THREADS = ThreadpoolController()


def descend(
    bound: Callable[[torch.Tensor], torch.Tensor], start: torch.Tensor, limit: float | None = None
) -> torch.Tensor:
    """Run L-BFGS from ``start``, within ``-limit`` and ``limit``.

    The bounds hold for every posterior, so a poor minimum is loose but never wrong.
    """

    def value_and_gradient(x: np.ndarray) -> tuple[float, np.ndarray]:
        point = torch.tensor(x, requires_grad=True)
        value = bound(point).log()  # makes the tolerances relative
        value.backward()
        assert point.grad is not None
        return value.item(), point.grad.numpy()

    # The solver's own matrices are tiny, and its idle threads would fight torch's for the cores.
    with torch.enable_grad(), _THREADS.limit(limits=1, user_api="blas"):
        result = minimize(
            value_and_gradient,
            start.numpy(),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-limit, limit)] * len(start) if limit else None,
            options={"maxiter": 300, "ftol": 1e-6, "gtol": 1e-9},
        )
    return torch.from_numpy(result.x)
