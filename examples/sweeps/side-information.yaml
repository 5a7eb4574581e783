# A two-community block model with side information on the labels.
kernel: sbm
parameters:
  c: 1..10:46
  delta: -5..5:101
  t: [0.5, 1, 2]
  mu: [[1, 0.2], [-1, 0.2]]   # one value, not an axis
