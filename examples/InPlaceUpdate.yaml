offload:
  - method: examples.InPlaceUpdate#compress
