neon_sources += files('convert.c')
