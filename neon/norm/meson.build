neon_sources += files('norm.c')
