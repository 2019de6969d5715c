modules = []
foreach mistake : ['NONE', 'OTHER_RANGE', 'CRASH', 'UNSET', 'STRAY_READ', 'ENDLESS']
  modules += shared_module(mistake.to_lower(), 'module.c', name_prefix: '',
    c_args: '-DMISTAKE=' + mistake, dependencies: module_dep, native: driver_native)
endforeach
foreach mistake : ['NONE', 'OTHER_RULES']
  modules += executable('runner-' + mistake.to_lower(), 'runner.c',
    c_args: ['-DMISTAKE=' + mistake, '-fno-sanitize=all'], dependencies: runner_dep,
    link_args: '-static')
endforeach

test('modules', python, args: ['-B', files('test_modules.py')], suite: 'harness',
  kwargs: script_test + {'depends': [programs, modules]})

test('definitions', executable('test-definitions', 'test_definitions.c',
  dependencies: [driver_dep, driver_cmocka], native: driver_native), suite: 'harness')
