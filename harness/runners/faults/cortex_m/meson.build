foreach feature, sources : {
  '__ARM_FP': files('copy_blocks.S', 'copy_words.c'),
  '__ARM_FEATURE_SIMD32': files('fully_connected.c'),
  '__ARM_FEATURE_MVE': files('copy_helium.c', 'copy_loop.S'),
}
  if meson.get_compiler('c').get_define(feature) != ''
    faults_sources += sources
  endif
endforeach
