neon_sources += files('floor.c')
neon_fp16_sources += files('floor_fp16.c')
neon_sve2_sources += files('floor_sve2.c')
