"""Certificates for ordinary torch modules. This module needs the extra ``pbutils[learners]``."""

from pbutils.nets._gaussian import GaussianNet
from pbutils.nets._learner import CertifiedNet
from pbutils.nets._training import bounded_cross_entropy, certify, certify_one, train

__all__ = [
    "CertifiedNet",
    "GaussianNet",
    "bounded_cross_entropy",
    "certify",
    "certify_one",
    "train",
]
