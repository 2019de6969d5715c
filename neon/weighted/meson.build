neon_sources += files(
  'depthwise.c',
  'filter_s16.c',
  'finish.c',
  'gather.c',
  'interleave.c',
  'layer.c',
  'matrix.c',
  'methods.c',
  'pack.c',
  'patches.c',
  'pointwise.c',
  'tile_smlal.c',
  'variants.c',
  'widen.c',
)
neon_aarch64_sources += files('filter_f32.S', 'tile_fmla_f32.S', 'wide.c')
neon_fp16_sources += files('encode_halves.c', 'filter_f16.S', 'tile_fmla_f16.S')
neon_fp16fml_sources += files('tile_fmlal.S')
neon_dotprod_sources += files('filter_s8.S', 'tile_sdot.S')
neon_i8mm_sources += files('tile_smmla.S')
neon_bf16_sources += files('tile_bfdot.S', 'tile_bfmmla.S')
neon_sve2_sources += files('wide_sve2.c')
neon_sme2_sources += files('outer_products.S', 'wide_sme2.c')
