# The linters and type checkers of `./run lint`, and the compiler of `./run sanitize`.
name: brood-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22
  - clang-tools=22
  - mypy
  - ruff
  - shellcheck
