test('shrink',
  executable('test_shrink', 'test_shrink.c',
    dependencies: [driver_dep, driver_cmocka],
    native: driver_native,
  ),
  suite: 'harness',
  timeout: 120,
)
