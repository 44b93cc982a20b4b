"""Generalisation bounds as formulas: numbers in, an upper bound on the true risk out.

Every bound takes floats, array-likes (broadcast) or torch tensors (differentiable). It answers in
double precision and in the kind it was given, rounds up, and is not cut off at 1. A parameter
that its theorem leaves free is optimised when omitted. One that must be fixed before the data is
required.

The arguments mean the same everywhere:

risk
    Empirical risk on the ``m`` examples, for a loss in [0, 1].
kl
    KL(posterior || prior) in nats, or any upper bound on it. The prior must not depend on the
    ``m`` examples.
m
    Number of independent examples. Those that shaped the prior do not count.
delta
    Probability that the bound fails. To keep the best of K bounds or priors, pass ``delta / K``.
"""

from pbutils.bounds._held_out import clopper_pearson
from pbutils.bounds._pac_bayes import catoni, mcallester, seeger, xi
from pbutils.bounds._relaxations import fast_rate, mixed_rate, rivasplata, thiemann

__all__ = [
    "catoni",
    "clopper_pearson",
    "fast_rate",
    "mcallester",
    "mixed_rate",
    "rivasplata",
    "seeger",
    "thiemann",
    "xi",
]
