neon_sources += files(
  'configure.c',
  'float_products.c',
  'integer_products.c',
  'pack.c',
  'quantize.c',
  'run.c',
  'tile_smlal.c',
  'variants.c',
)
neon_dotprod_sources += files('tile_sdot.c')
neon_i8mm_sources += files('tile_smmla.c')
neon_sme2_sources += files('nibble_products.S', 'nibbles_sme2.c')
