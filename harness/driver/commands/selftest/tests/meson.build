test('selftest', python, args: ['-B', files('test_selftest.py')],
  suite: 'harness', priority: 10, kwargs: script_test)
