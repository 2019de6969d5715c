driver_sources += files(
  'agreement.c',
  'cores.c',
  'exchange.c',
  'history.c',
  'launch.c',
  'lengths.c',
  'libraries.c',
  'process.c',
  'program.c',
  'session.c',
  'target.c',
)

# The way from the installed driver to its runners is relative, so that the prefix can move.
bin_parts = []
runner_parts = []
foreach part : (get_option('prefix') / get_option('bindir')).split('/')
  bin_parts += part in ['', '.'] ? [] : part
endforeach
foreach part : (get_option('prefix') / runner_dir).split('/')
  runner_parts += part in ['', '.'] ? [] : part
endforeach
shared_parts = 0
foreach part : bin_parts
  if part != runner_parts.get(shared_parts, '')
    break
  endif
  shared_parts += 1
endforeach
steps_to_runners = []
foreach index : range(shared_parts, bin_parts.length())
  steps_to_runners += '..'
endforeach
foreach index : range(shared_parts, runner_parts.length())
  steps_to_runners += runner_parts[index]
endforeach
runners_from_bin = steps_to_runners.length() > 0 ? '/'.join(steps_to_runners) : '.'
runners_from_bin_arg = '-DTW_RUNNERS_FROM_BIN="@0@"'.format(runners_from_bin.replace('"', '\\"'))
