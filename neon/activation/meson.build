neon_sources += files('activation.c')
neon_fp16_sources += files('activation_fp16.c')
