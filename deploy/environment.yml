# What `./run package` needs, in `.env/package`.
name: brood-package
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build
