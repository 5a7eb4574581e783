# In the bipartite model the free energy is not the supremum of its functional:
# at small t, trial_free_energy and trial_free_energy_informed both exceed free_energy.
kernel: sbm-bipartite
parameters:
  c: 5
  delta: 2
  px: 0.5
  py: 0.6
  t: 0..0.1:step=0.01
