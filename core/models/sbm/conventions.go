package sbm

// conventionsTable ends each kernel's help. docs/block-models.md has the same table, and a test keeps them equal.
const conventionsTable = `| In the literature       | Two communities (labels ±1, p = ½, t = 1) | q communities (potts)         |
|-------------------------|-------------------------------------------|-------------------------------|
| c_in, or a              | c + Δ                                     | qc/(1 + (q−1)ε)               |
| c_out, or b             | c − Δ                                     | ε·c_in                        |
| mean degree c, or d     | (a + b)/2                                 | (c_in + (q−1)c_out)/q         |
| contrast Δ              | (a − b)/2                                 | (q−1)(c_in − c_out)/q         |
| ε = c_out/c_in          | (c − Δ)/(c + Δ)                           | epsilon                       |
| second eigenvalue λ     | Δ/c                                       | (c_in − c_out)/qc             |
| SNR = cλ² = ks_ratio    | Δ²/c = (a − b)²/2(a + b)                  | (c_in − c_out)²/q²c           |
| overlap (mean square)   | E y² = 1 − mmse                           | (q·E Σb² − 1)/(q − 1)         |
| accuracy                | (1 + E abs(y))/2                          | E max b                       |
| overlap Q of best guess | 2·accuracy − 1, not overlap               | (accuracy − 1/q)/(1 − 1/q)    |`
