neon_sources += files('softmax.c')
neon_aarch64_sources += files('rows_f32.c')
neon_fp16_sources += files('rows_f16.c')
neon_sve2_sources += files('softmax_sve2.c')
