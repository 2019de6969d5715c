# The importer's tests are left out where no Python has onnx. The system's comes first, since a pyenv
# or a virtual environment does not see the system's packages.
onnx_python = disabler()
foreach name : ['/usr/bin/python3', 'python3']
  candidate = find_program(name, native: true, required: false)
  if candidate.found() and run_command(candidate, '-c', 'import onnx', check: false).returncode() == 0
    onnx_python = candidate
    break
  endif
endforeach

test('import-onnx', onnx_python, args: ['-B', files('../tests/test_import_onnx.py')],
  suite: 'vectors', timeout: 120)
test('import-onnx-models', onnx_python, args: ['-B', files('../tests/test_import_onnx_models.py')],
  suite: 'vectors', timeout: 120)

if has_driver
  import_args = ['-B', files('../tests/test_import_onnx_verify.py')]
  import_args += has_runner ? [] : ['--reference-only']
  test('import-onnx-verify', onnx_python, args: [import_args, '--', driver_words],
    suite: 'vectors', kwargs: script_test)
  if get_option('extra_data') != ''
    test('import-onnx-node', onnx_python,
      args: [import_args, '--onnx-node', get_option('extra_data') / 'onnx-node', '--', driver_words],
      suite: 'vectors', kwargs: script_test)
    test('import-onnx-transformer', onnx_python,
      args: [import_args, '--onnx-transformer', get_option('extra_data') / 'onnx-transformer', '--',
        driver_words],
      suite: 'vectors', kwargs: script_test)
  endif
endif
