offload:
  - method: examples.ImageFilter#edges
