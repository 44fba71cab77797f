offload:
  - method: examples.SmallSection#smooth
