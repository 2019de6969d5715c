neon_sources += files('heads.c', 'rope.c')
neon_fp16_sources += files('rope_fp16.c')
