"""Generalisation bounds as formulas: numbers in, an upper bound on the true risk out.

Every bound takes floats, array-likes (broadcast) or torch tensors (differentiable). It answers in
double precision and in the kind it was given, rounds up, and is not cut off at 1. A parameter
that its theorem leaves free is optimised when omitted. One that must be fixed before the data is
required.

The arguments mean the same everywhere:

risk
    Empirical risk on the ``m`` examples, for a loss in [0, 1].
kl
    KL(posterior || prior) in nats, or any upper bound on it, such as a Rényi divergence of an order
    above 1. The prior must not depend on the ``m`` examples.
m
    Number of independent examples. Those that shaped the prior do not count.
delta
    Probability that the bound fails. To keep the best of K bounds or priors, pass ``delta / K``.
"""

from pbutils.bounds._classical import finite_class, occam, rademacher, robustness, stability, vc
from pbutils.bounds._disintegrated import (
    blanchard_fleuret,
    complexity_measure,
    disintegrated_catoni,
    disintegrated_renyi,
    disintegrated_seeger,
)
from pbutils.bounds._grid import prior_from_grid
from pbutils.bounds._held_out import clopper_pearson, hoeffding, kl_test_set
from pbutils.bounds._pac_bayes import catoni, mcallester, seeger, xi
from pbutils.bounds._relaxations import fast_rate, mixed_rate, rivasplata, thiemann
from pbutils.bounds._votes import (
    binomial_vote,
    c_bound,
    c_bound_lacasse,
    c_bound_mcallester,
    c_bound_seeger,
    crossed_halves,
    first_order,
    tandem,
)

__all__ = [
    "binomial_vote",
    "blanchard_fleuret",
    "c_bound",
    "c_bound_lacasse",
    "c_bound_mcallester",
    "c_bound_seeger",
    "catoni",
    "clopper_pearson",
    "complexity_measure",
    "crossed_halves",
    "disintegrated_catoni",
    "disintegrated_renyi",
    "disintegrated_seeger",
    "fast_rate",
    "finite_class",
    "first_order",
    "hoeffding",
    "kl_test_set",
    "mcallester",
    "mixed_rate",
    "occam",
    "prior_from_grid",
    "rademacher",
    "rivasplata",
    "robustness",
    "seeger",
    "stability",
    "tandem",
    "thiemann",
    "vc",
    "xi",
]
