if has_tests
  subdir('onnx_import')
endif

if has_driver and has_tests
  here = meson.current_source_dir()
  vector_sets = {'golden-vectors': here / 'golden', 'library-vectors': here / 'libraries'}
  if get_option('extra_data') != ''
    vector_sets += {
      'extra-core-vectors': get_option('extra_data') / 'vectors' / 'core',
      'extra-network-vectors': get_option('extra_data') / 'vectors' / 'network',
      'extra-low-bit-vectors': get_option('extra_data') / 'lowbit' / 'right',
    }
  endif
  foreach name, folder : vector_sets
    test(name, driver, args: ['verify', folder, has_runner ? [] : '--reference-only'],
      suite: 'vectors', kwargs: script_test)
  endforeach
  if has_runner
    test('regressions', driver, args: ['replay', here / 'regressions.txt', '--jobs', '1'],
      suite: 'vectors', kwargs: script_test)
  endif
endif
