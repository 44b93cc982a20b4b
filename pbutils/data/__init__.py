"""Named data sets. This module needs the extra ``pbutils[learners]``."""

from pbutils.data._named import load

__all__ = ["load"]
