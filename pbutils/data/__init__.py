"""Named data sets, and users' tables. This module needs the extra ``pbutils[learners]``."""

from pbutils.data._named import load
from pbutils.data._table import DataWarning, read_table

__all__ = ["DataWarning", "load", "read_table"]
