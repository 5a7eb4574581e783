kernel: toy
parameters:
  x: 0..1:5
  y: 0..1:5
  milliseconds: 0
versions:
  kernel: "1+3de71a1b56bb28a9"
  phasescan: "(devel)"
