"""Load one unfinished sweep in every format, and compare them bit for bit."""

import os
import sys

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

os.chdir(sys.argv[1])
text = pd.read_csv("results.csv", float_precision="round_trip")
frame = pd.read_parquet("results.parquet")
arrays = np.load("results.npz", allow_pickle=False)

assert list(text.columns) == list(frame.columns), frame.columns
assert list(arrays["axes"]) == ["steps", "x", "y"]
assert list(arrays["steps"]) == ["1", "full"] and list(arrays["x"]) == [0.14, 0] and list(arrays["y"]) == [0.3, 0.6, 0.9]
assert arrays["mu"].tolist() == [[1, 0.2], [-1, 0.25]] and arrays["edge"] == 0.1
assert list(frame["x"]) == list(text["x"]) == [0.14] * 3 + [0] * 3 + [0.14] * 3 + [0] * 3

for name in ["height", "glass", "margin", "depth", "replicon", "error"]:
    assert arrays[name].shape == (2, 2, 3)
    assert np.isfinite(arrays[name]).any() and np.isnan(arrays[name]).any()
    np.testing.assert_array_equal(arrays[name].ravel(), text[name])
    np.testing.assert_array_equal(arrays[name].ravel(), frame[name])

for name in ["phase", "status"]:
    words = list(arrays[name + "_levels"][arrays[name]].ravel())
    assert words == list(text[name].fillna("")) == list(frame[name].fillna("")), words
assert set(frame["status"]) == {"ok", "outside", "failed", "pending"}

np.testing.assert_array_equal(arrays["cold"].ravel(), text["cold"].astype(float))
np.testing.assert_array_equal(arrays["cold"].ravel(), frame["cold"].astype(float))
assert frame["message"][1] == '=SUM(A1), "<b>bad</b>"\nsecond line'
assert pq.read_metadata("results.parquet").metadata[b"phasescan.sweep"].decode() == arrays["sweep_yaml"] == "kernel: magnet # α\n"
