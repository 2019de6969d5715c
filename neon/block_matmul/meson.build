neon_sources += files(
  'configure.c',
  'expand_nibbles.S',
  'float_products.c',
  'integer_products.c',
  'pack.c',
  'quantize.c',
  'row_smull.S',
  'run.c',
  'stage.c',
  'tile_smlal.S',
  'variants.c',
)
neon_dotprod_sources += files('row_sdot.S', 'row_sdot8.S', 'tile_sdot.S')
neon_i8mm_sources += files('tile_smmla.S')
neon_sme2_sources += files('nibble_products.S', 'nibbles_sme2.c')
