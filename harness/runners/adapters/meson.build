# Runners for other people's libraries. Each is a feature option, off by default.
adapter_runners = []
acl_option = get_option('acl').require(has_runner, error_message: 'adapters need an aarch64 host')
xnnpack_option = get_option('xnnpack').require(has_runner, error_message: 'adapters need an aarch64 host')
armnn_option = get_option('armnn').require(has_runner, error_message: 'adapters need an aarch64 host')
if acl_option.disabled() and xnnpack_option.disabled() and armnn_option.disabled()
  subdir_done()
endif

subdir('common')

# The libraries are installed, or unpacked in a tree that a cross file names.
peer_root = meson.get_external_property('arm64_root', '')
peer_dirs = []
peer_args = []
peer_link_args = []
peer_rpath = ''
if peer_root != ''
  peer_rpath = peer_root / 'usr/lib/aarch64-linux-gnu'
  peer_dirs = [peer_rpath]
  peer_args = [
    '-isystem' + peer_root / 'usr/include',
    '-isystem' + peer_root / 'usr/include/aarch64-linux-gnu',
  ]
  # Unlike DT_RUNPATH, DT_RPATH also serves the libraries' own dependencies.
  peer_link_args = ['-Wl,--disable-new-dtags', '-Wl,-rpath-link,' + peer_rpath]
endif
peer_dep = declare_dependency(compile_args: peer_args, link_args: peer_link_args)

adapters = {}

xnnpack_lib = meson.get_compiler('c').find_library('XNNPACK', dirs: peer_dirs,
  required: xnnpack_option)
if xnnpack_lib.found()
  adapters += {'xnnpack': {
    'libraries': [xnnpack_lib, libm],
    'sources': files('xnnpack/binary.c', 'xnnpack/kernels.c', 'xnnpack/operator.c', 'xnnpack/pad.c',
      'xnnpack/pool2d.c', 'xnnpack/rows.c', 'xnnpack/weighted.c'),
    'confirm': files('confirm/xnnpack.c'),
  }}
endif

if acl_option.allowed() and add_languages('cpp', native: false, required: acl_option)
  acl_libs = []
  foreach name : ['arm_compute', 'arm_compute_core']
    acl_libs += meson.get_compiler('cpp').find_library(name, dirs: peer_dirs, required: acl_option)
  endforeach
  if acl_libs[0].found() and acl_libs[1].found()
    adapters += {'acl': {
      'libraries': acl_libs,
      'sources': files('acl/functions.cpp', 'acl/kernels.c', 'acl/layer.cpp'),
      'confirm': files('confirm/acl.cpp', 'confirm/acl_pooling.cpp'),
    }}
  endif
endif

if armnn_option.allowed() and add_languages('cpp', native: false, required: armnn_option)
  armnn_lib = meson.get_compiler('cpp').find_library('armnn', dirs: peer_dirs,
    required: armnn_option)
  if armnn_lib.found()
    adapters += {'armnn': {
      'libraries': [armnn_lib],
      'sources': files('armnn/kernels.c', 'armnn/layers.cpp', 'armnn/network.cpp'),
      'confirm': files('confirm/armnn.cpp'),
    }}
  endif
endif

# An adapter only passes descriptions on, and optimizing it would double the time to build it.
adapter_options = ['cpp_std=c++17', 'optimization=0']
foreach name, adapter : adapters
  adapter_runner = executable('twincheck-runner-' + name, adapter['sources'],
    dependencies: [adapter_dep, peer_dep, adapter['libraries']],
    override_options: adapter_options,
    build_rpath: peer_rpath,
    install_rpath: peer_rpath,
    kwargs: installed_runner,
  )
  adapter_runners += adapter_runner
  if has_tests
    test('confirm-' + name,
      executable('confirm-' + name, adapter['confirm'],
        dependencies: [peer_dep, adapter['libraries']],
        override_options: adapter_options,
        build_rpath: peer_rpath,
      ),
      suite: 'adapters',
    )
  endif
  if has_tests and has_driver
    test('findings-' + name, python, args: ['-B', files('tests/test_findings.py'), name],
      env: test_env, depends: [driver, adapter_runner], suite: 'adapters', timeout: 900)
  endif
endforeach
