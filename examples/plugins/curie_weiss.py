"""The mean-field Ising magnet, as a Python plugin.

    phasescan run curie_weiss J=0..2:21 T=0.1..2:20 --plugin curie_weiss.py --out magnet
"""

import math

import phasescan
from phasescan import Column, Line, Param


@phasescan.kernel(
    columns=["m", "instability", Column("phase", levels=["paramagnet", "ferromagnet"])],
    params={"J": Param(symbol="coupling J"), "T": Param(above=0, symbol="temperature T")},
    lines=[Line("curie", "instability", level=1, between=[("paramagnet", "ferromagnet")], label="Curie line")],
)
def curie_weiss(T: float, J: float = 1.0) -> dict[str, object]:
    """Spontaneous magnetisation: the largest root of m = tanh(Jm/T)."""
    if J <= T:
        return {"m": 0, "instability": J / T, "phase": "paramagnet", "error": 0}
    low, high = 0.0, 1.0
    while high - low > 1e-12:
        m = (low + high) / 2
        low, high = (m, high) if math.tanh(J * m / T) > m else (low, m)
    return {"m": low, "instability": J / T, "phase": "ferromagnet", "error": high - low}
