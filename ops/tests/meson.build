ops_test_sources = files('main.c', 'test_field.c', 'test_kernel.c', 'test_ops.c', 'test_problem.c',
  'test_rules.c', 'test_shape.c', 'test_tensor.c', 'test_window.c')

test('ops', executable('test-ops', ops_test_sources,
  dependencies: [ops_dep, cmocka, libm]), suite: 'ops')
if driver_native
  test('ops-driver', executable('test-ops-driver', ops_test_sources,
    dependencies: [driver_ops_dep, driver_cmocka, driver_libm], native: true), suite: 'ops')
endif
