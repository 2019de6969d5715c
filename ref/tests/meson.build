ref_tests = [
  'block_matmul',
  'codec',
  'movement',
  'network',
  'pointwise',
  'pool2d',
  'products',
  'real',
  'rows',
  'weighted',
]

# The reference runs on whichever machine has the driver, so it is tested on both.
foreach name : ref_tests
  source = 'test_@0@.c'.format(name)
  test('ref-' + name,
    executable('test-' + name, source, dependencies: [ref_dep, cmocka]), suite: 'ref')
  if driver_native
    test('driver-ref-' + name,
      executable('test-driver-' + name, source, dependencies: [driver_ref_dep, driver_cmocka],
        native: true),
      suite: 'ref')
  endif
endforeach
