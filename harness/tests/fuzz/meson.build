# With -Dfuzz=true these are libFuzzer programs. Otherwise they are tests that replay their corpus.
fuzz_common = static_library('fuzz-common', 'fuzz.c', 'samples.c',
  dependencies: driver_dep, native: driver_native)
fuzz_link_args = {
  'replies': ['-Wl,--wrap=tw_process_start,--wrap=tw_process_stop,--wrap=tw_process_pump'],
  'symbols': ['-Wl,--wrap=tw_run_binutil'],
}

foreach name : ['cases', 'known', 'logs', 'npy', 'programs', 'replies', 'reports', 'requests', 'symbols']
  sources = [name + '.c', 'replay.c']
  link_args = fuzz_link_args.get(name, [])
  if get_option('fuzz')
    sources = [name + '.c', 'libfuzzer.c', name == 'reports' ? 'json_mutator.c' : []]
    link_args += '-fsanitize=fuzzer'
  endif
  target = executable('fuzz-' + name, sources,
    link_with: fuzz_common, link_args: link_args, dependencies: driver_dep, native: driver_native)
  if not get_option('fuzz')
    test('corpus-' + name, target, args: meson.current_source_dir() / 'corpus' / name, suite: 'fuzz')
  endif
endforeach
