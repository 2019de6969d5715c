# Cortex-M has no NEON, so these replace the library's sources.
neon_sources = files(
  '../common/walk.c',
  '../dispatch.c',
  '../dsp/fully_connected.c',
  'kernels.c',
  'panels.c',
)

if meson.get_compiler('c').get_define('__ARM_FEATURE_MVE') == '3' # with floats
  neon_args += '-DTW_HAS_HELIUM'
  neon_sources += files(
    '../helium/activation.c',
    '../helium/add.c',
    '../helium/lanes.c',
    '../helium/pool2d.c',
    '../helium/weighted.c',
  )
endif
