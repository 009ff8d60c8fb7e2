# The peer of `./run bench training`.
name: brood-keras
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pillow
  - tensorflow-cpu=2.19
