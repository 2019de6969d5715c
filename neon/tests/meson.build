foreach name : ['kernel', 'walk']
  test('neon-' + name,
    executable('test-' + name, 'test_@0@.c'.format(name),
      include_directories: neon_private_include, dependencies: [neon_dep, cmocka]),
    suite: 'neon')
endforeach
