if emulator.found()
  routines = shared_library('routines', 'routines.S', link_args: '-s')
  covered_runners = []
  foreach name, variant : {
    'static': {'sources': 'routines.S', 'link_args': '-static'},
    'dynamic': {'link_with': routines, 'pie': true},
    'plug-in': {'c_args': '-DPLUG_IN="@0@"'.format(routines.full_path())},
    'stripped': {'sources': 'routines.S', 'link_args': ['-static', '-s']},
  }
    covered_runners += executable('covered-' + name, 'runner.c', dependencies: runner_dep,
      override_options: ['debug=true'], kwargs: variant)
  endforeach
  test('coverage', python, args: ['-B', files('test_coverage.py'), emulator.full_path()],
    suite: 'harness', kwargs: script_test + {'depends': programs + covered_runners + routines})
endif
