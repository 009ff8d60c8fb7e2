# Gymnasium and pycma, for `./run bench controllers` and the adapter's test, in `.conda/gymnasium`.
name: brood-gymnasium
channels:
  - conda-forge
  - nodefaults
dependencies:
  - box2d-py
  - cma
  - gymnasium
  - pygame
  - python=3.12  # conda-forge has no box2d-py for a later one.
