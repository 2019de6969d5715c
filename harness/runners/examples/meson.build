# meson.build: for a project of your own.
project('my-kernels', 'c')

runner = executable('my-runner', 'leaky_relu.c',
  dependencies: dependency('twincheck-runner'), link_args: '-static')

test('conformance', find_program('twincheck', native: true),
  args: ['run', '--runner', runner.full_path()], depends: runner)
