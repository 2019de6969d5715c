neon_sources += files('activation.c')
neon_fp16_sources += files('activation_fp16.c')
neon_sve2_sources += files('table_sve2.c')
