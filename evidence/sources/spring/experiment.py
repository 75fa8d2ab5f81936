"""An undamped spring under explicit and semi-implicit Euler."""

import gpu_evidence.api as ge

from .judge import judge, judge_reference
from .plan import plan
from .reference import reference

experiment = ge.Experiment(
    reference=reference, plan=plan, judge=judge, judge_reference=judge_reference
)
