driver_sources += files(
  'draw.c',
  'elementwise.c',
  'generate.c',
  'generators.c',
  'movement.c',
  'output.c',
  'placement.c',
  'pool2d.c',
)
