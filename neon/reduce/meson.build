neon_sources += files('layout.c', 'reduce.c')
neon_fp16_sources += files('reduce_fp16.c')
