neon_sources += files(
  'box.c',
  'channels.c',
  'copy.c',
  'fill.c',
  'pad.c',
  'reshape.c',
  'rows.c',
  'tiles.c',
  'transpose.c',
)
