# The peers of `./run bench tuning`, in `.conda/peers`.
name: brood-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - optuna
  - python=3.13
  - pytorch=*=cpu*
  - scipy
