neon_sources += files('softmax.c')
