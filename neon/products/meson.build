neon_sources += files('attention.c', 'matmul.c', 'product.c')
