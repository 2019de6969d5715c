runner_sources += files(
  'arena.c',
  'machine.c',
  'start.c',
  'trap.c',
)

# The linker finds both scripts beside the libraries.
board = meson.get_compiler('c').get_define('__ARM_ARCH').to_int() >= 8 ? 'mps3-an547' : 'mps2-an386'
foreach name, source : {'twincheck.ld': 'twincheck.ld', 'twincheck-board.ld': 'boards' / board + '.ld'}
  runner_scripts += import('fs').copyfile(source, name,
    install: standalone, install_dir: get_option('libdir'), install_tag: 'devel')
endforeach
runner_start_args = ['-nostartfiles', '-Wl,--gc-sections', '-Ttwincheck.ld']
runner_script_folder = ['-L' + meson.current_build_dir()]
