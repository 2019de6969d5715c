# What release 0.1.0 wrote, and programs written for it. Never write the stored files anew.
test('released-files', python, args: ['-B', files('test_files.py')], suite: 'released',
  kwargs: script_test)

if not has_runner
  subdir_done()
endif

strict = ['-Wall', '-Wextra', '-Werror']
libraries = [neon_dep, ref_dep, libm]
foreach name : ['descriptions', 'calls']
  test('released-' + name, executable(name, name + '.c', c_args: strict, dependencies: libraries),
    suite: 'released')
endforeach

if add_languages('cpp', native: false, required: false)
  # g++ takes a designated initializer that leaves members out for a mistake.
  test('released-calls-cpp',
    executable('calls-cpp', 'calls.cpp',
      cpp_args: strict + ['-std=c++20', '-fno-exceptions', '-Wno-missing-field-initializers'],
      dependencies: libraries,
      link_language: 'c',
    ),
    suite: 'released',
  )
endif

released_runner = executable('released-runner', 'runner.c',
  c_args: strict, dependencies: runner_dep, link_args: '-static')
test('released-commands', python, args: ['-B', files('test_commands.py')], suite: 'released',
  kwargs: script_test + {'depends': programs + [released_runner]})
