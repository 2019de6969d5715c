neon_sources += files('conversion.c', 'map.c', 'pack.c', 'table.c', 'walk.c', 'whole_rows.c')
