"""Load a sweep with array columns in every format, and compare it with the kernel's formula."""

import os
import sys

import numpy as np
import pandas as pd
import polars as pl

os.chdir(sys.argv[1])
arrays = np.load("results.npz", allow_pickle=False)
length = arrays["y"].shape[-1]
want = arrays["offset"][:, None, None] + arrays["slope"][None, :, None] * np.arange(length)
want[:, 2] = np.nan  # failed, or pending
if length > 1:
    want[:, 1, 0] = np.nan
assert arrays["y"].shape == arrays["t"].shape == (2, 3, length)
np.testing.assert_array_equal(arrays["y"], want)
np.testing.assert_array_equal(arrays["end"], want[..., -1])

rows = want.reshape(6, length)
np.testing.assert_array_equal(np.stack(pd.read_parquet("results.parquet")["y"]), rows)
np.testing.assert_array_equal(pl.read_parquet("results.parquet")["y"].list.to_array(length).to_numpy(), rows)
if length < 100:  # pandas takes seconds over a wide table
    np.testing.assert_array_equal(pd.read_csv("results.csv").filter(regex=r"^y\["), rows)
