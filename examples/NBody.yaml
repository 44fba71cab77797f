offload:
  - method: examples.NBody#step
