neon_sources += files(
  'depthwise.c',
  'finish.c',
  'layer.c',
  'matrix.c',
  'method_f32.c',
  'method_s16.c',
  'pack.c',
  'patches.c',
  'pointwise.c',
  'stage.c',
  'variants.c',
  'wide.c',
)
neon_fp16fml_sources += files('method_f16_fp16fml.c')
neon_dotprod_sources += files('method_s8_dotprod.c')
neon_i8mm_sources += files('method_s8_i8mm.c')
neon_bf16_sources += files('method_bf16_bfdot.c', 'method_bf16_bfmmla.c')
neon_sve2_sources += files('wide_sve2.c')
neon_sme2_sources += files('outer_products.S', 'wide_sme2.c')
