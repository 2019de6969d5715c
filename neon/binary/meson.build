neon_sources += files('add_fixed_point.c', 'binary.c')
neon_fp16_sources += files('binary_fp16.c')
