offload:
  - method: examples.Heat#solve
