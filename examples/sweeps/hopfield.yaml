# The phase diagram of the Hopfield model.
kernel: hopfield
parameters:
  alpha: 0..0.16:81
  T: {from: 0, to: 1.5, step: 0.02}
