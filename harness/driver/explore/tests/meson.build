if emulator.found()
  hidden_runner = executable('hidden-runner', 'hidden.c', dependencies: runner_dep,
    link_args: '-static')
  test('explore', python, args: ['-B', files('test_explore.py')], suite: 'harness',
    kwargs: script_test + {'depends': [programs, modules, hidden_runner]})
endif
