driver_sources += files(
  'conv2d.c',
  'draw.c',
  'elementwise.c',
  'fully_connected.c',
  'generate.c',
  'generators.c',
  'movement.c',
  'output.c',
  'placement.c',
  'pool2d.c',
  'weighted.c',
)
