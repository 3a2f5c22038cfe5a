"""All that the author of a fraudd plugin imports. A plugin is a program that calls `serve`.

Import it before anything that prints: under fraudd, it keeps standard output clear for the handshake.
"""

from ._process import serve
from ._roles import Augmenter, Ensemble, Report, Scorer, Trainer
from ._values import Array, Chain, Examples, Job, Layout, Member, Order, Prefilter, Rows, SettingError, Tensors

__all__ = [
    "Array",
    "Augmenter",
    "Chain",
    "Ensemble",
    "Examples",
    "Job",
    "Layout",
    "Member",
    "Order",
    "Prefilter",
    "Report",
    "Rows",
    "Scorer",
    "SettingError",
    "Tensors",
    "Trainer",
    "serve",
]
