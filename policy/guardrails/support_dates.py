"""The last days of EKS's support for each Kubernetes version. Older versions than these have ended."""

from datetime import date
from typing import NamedTuple


class Support(NamedTuple):
    standard_ends: date
    extended_ends: date


SUPPORT = {
    (1, 32): Support(date(2026, 3, 23), date(2027, 3, 23)),
    (1, 33): Support(date(2026, 7, 29), date(2027, 7, 29)),
    (1, 34): Support(date(2026, 12, 2), date(2027, 12, 2)),
    (1, 35): Support(date(2027, 3, 27), date(2028, 3, 27)),
    (1, 36): Support(date(2027, 8, 2), date(2028, 8, 2)),
}
