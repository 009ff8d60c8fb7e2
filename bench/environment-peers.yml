# The optimisers that `./run bench peers` and `tuning` measure beside brood, in `.conda/peers`.
name: brood-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cma
  - cmaes
  - optuna
  - python=3.13
  - pytorch=*=cpu*
  - scipy
