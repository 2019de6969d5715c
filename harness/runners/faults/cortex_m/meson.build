faults_sources += files('copy_blocks.S', 'copy_words.c', 'fully_connected.c')
if meson.get_compiler('c').get_define('__ARM_FEATURE_MVE') != ''
  faults_sources += files('copy_helium.c', 'copy_loop.S')
endif
