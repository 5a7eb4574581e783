kernel: sbm
parameters:
  c: 1..4:4
  delta: -3..3:13
  t: 1
  p: 0.5
  labels: [1, -1]
versions:
  kernel: "1"
  phasescan: "(devel)"
