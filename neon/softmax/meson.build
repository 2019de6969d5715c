neon_sources += files('softmax.c')
neon_sve2_sources += files('softmax_sve2.c')
