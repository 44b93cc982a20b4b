"""Weighted majority votes that minimise their own bounds.

``wrong`` is always a matrix with a row for each example and a column for each voter, true where the
voter errs. This module needs the extra ``pbutils[learners]``.
"""

from pbutils.votes._forest import CertifiedForest
from pbutils.votes._risks import stochastic_risk, vote_statistics
from pbutils.votes._self_bounding import SelfBoundingVote
from pbutils.votes._stochastic import StochasticVote

__all__ = [
    "CertifiedForest",
    "SelfBoundingVote",
    "StochasticVote",
    "stochastic_risk",
    "vote_statistics",
]
