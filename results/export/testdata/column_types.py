"""Read a CSV file with the defaults of pandas and polars, and compare types and bits with the other formats."""

import os
import sys

import numpy as np
import pandas as pd
import polars as pl

os.chdir(sys.argv[1])
text, frame = pl.read_csv("results.csv"), pl.read_parquet("results.parquet")
pandas = pd.read_csv("results.csv", float_precision="round_trip")

reals = ["x", "fixed", "whole", "large", "late", "never", "infinite", "error"]
others = {"n": pl.Int64, "size": pl.Int64, "odd": pl.Boolean, "status": pl.String, "message": pl.String}
assert dict(text.schema) == dict(frame.schema) == dict.fromkeys(reals, pl.Float64) | others, text.schema
assert text.fill_nan(None).equals(frame)

for name in reals:
    assert pandas[name].dtype == np.float64, name
    np.testing.assert_array_equal(pandas[name], frame[name].to_numpy())
np.testing.assert_array_equal(np.load("results.npz")["late"].ravel(), pandas["late"])
assert pandas["n"].dtype == pandas["size"].dtype == np.int64
assert list(pandas["odd"][:2]) == [True, False] and list(pandas["infinite"][:2]) == [-np.inf, np.inf]
assert list(pandas["message"].dropna()) == list(text["message"].drop_nulls()) == ["a late failure"]
