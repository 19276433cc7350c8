library_sources += files(
  'attention.c',
  'fused.c',
  'normalization.c',
  'qlinear.c',
  'quantized-products.c',
  'register.c',
  'steps.c',
)
