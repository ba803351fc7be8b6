"""The fitted parts of the classifiers, which work on plain arrays.

A learner maps a scaled table to scores. Fitting one also gives out-of-fold scores, on
which the learners are then weighted and calibrated.
"""

from aeon_ordinal.learners._blocks import Block
from aeon_ordinal.learners._calibration import Calibration
from aeon_ordinal.learners._envelope import Envelope
from aeon_ordinal.learners._folds import Folds, make_folds
from aeon_ordinal.learners._forest import Forest
from aeon_ordinal.learners._imputer import ChannelImputer
from aeon_ordinal.learners._kernel_ridge import KernelRidge
from aeon_ordinal.learners._nominal import NominalStack
from aeon_ordinal.learners._ridge import Ridge
from aeon_ordinal.learners._scaling import Scaling
from aeon_ordinal.learners._stack import Stack
from aeon_ordinal.learners._timeline import GradeFilter

__all__ = [
    "Block",
    "Calibration",
    "ChannelImputer",
    "Envelope",
    "Folds",
    "Forest",
    "GradeFilter",
    "KernelRidge",
    "NominalStack",
    "Ridge",
    "Scaling",
    "Stack",
    "make_folds",
]
