# The peers of `./run bench importance`, `peers` and `tuning`, in `.conda/peers`.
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
  - scikit-learn
  - scipy
