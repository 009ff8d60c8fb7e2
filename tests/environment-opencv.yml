# The OpenCV that Debian 12 and Ubuntu 24.04 ship, in which a test runs examples/find_boxes.py.
# `./run test` creates it in `.conda/opencv`.
name: brood-opencv
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libblas=*=*openblas
  - numpy=1
  - onnx
  - py-opencv=4.6
