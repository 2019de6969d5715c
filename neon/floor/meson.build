neon_sources += files('floor_f32.c')
