# Runners for other people's libraries. Each is a feature option, off by default.
# A row has `libraries` and `sources`, and may have `cpp`, compiler `args`, further `include` folders
# below the library's usr/include, and the sources of a program to `confirm` its findings.
acl_sources = files('acl/functions.cpp', 'acl/kernels.c', 'acl/layer.cpp')
adapters = {
  'acl': {
    'cpp': true,
    'args': ['-DACL_RELEASE=20'],
    'libraries': ['arm_compute', 'arm_compute_core'],
    'sources': acl_sources,
    'confirm': files('confirm/acl.cpp', 'confirm/acl_pooling.cpp'),
  },
  'acl-24': {
    'cpp': true,
    'args': ['-DACL_RELEASE=24'],
    'libraries': ['arm_compute'],
    'sources': acl_sources + files('acl-24/functions.cpp'),
    'confirm': files('confirm/acl_24.cpp'),
  },
  'armnn': {
    'cpp': true,
    'libraries': ['armnn'],
    'sources': files('armnn/kernels.c', 'armnn/layers.cpp', 'armnn/network.cpp'),
    'confirm': files('confirm/armnn.cpp'),
  },
  'ggml': {
    'args': ['-O2'], # as for KleidiAI
    'libraries': ['ggml', 'ggml-base'],
    'sources': files('ggml/formats.c', 'ggml/graphs.c', 'ggml/kernels.c', 'ggml/plugin.c', 'ggml/products.c'),
    'confirm': files('confirm/ggml.c'),
  },
  'kleidiai': {
    'args': ['-O2'], # bench counts the adapter's instructions with the kernel's
    'libraries': ['kleidiai'],
    'sources': files('kleidiai/kernels.c', 'kleidiai/product.c', 'kleidiai/weights.c'),
    'confirm': files('confirm/kleidiai.c'),
  },
  'xnnpack': {
    'libraries': ['XNNPACK'],
    'sources': files('xnnpack/binary.c', 'xnnpack/conventions.c', 'xnnpack/kernels.c',
      'xnnpack/operator.c', 'xnnpack/pad.c', 'xnnpack/pool2d.c', 'xnnpack/rows.c', 'xnnpack/weighted.c'),
    'confirm': files('confirm/xnnpack.c'),
  },
  'xnnpack-2024': {
    'libraries': ['XNNPACK'],
    'sources': files('xnnpack/conventions.c', 'xnnpack-2024/attention.c', 'xnnpack-2024/block_matmul.c',
      'xnnpack-2024/kernels.c', 'xnnpack-2024/operator.c', 'xnnpack-2024/pool2d.c', 'xnnpack-2024/rows.c',
      'xnnpack-2024/tensors.c', 'xnnpack-2024/weighted.c'),
    'confirm': files('confirm/xnnpack_2024.c'),
  },
}

adapter_runners = []
foreach name, adapter : adapters
  feature = get_option(name).require(has_runner, error_message: 'adapters need an aarch64 host')
  language = adapter.get('cpp', false) ? 'cpp' : 'c'
  if feature.disabled() or not add_languages(language, native: false, required: feature)
    continue
  endif

  # The library is installed, or unpacked in a tree that a machine file names.
  peer_root = meson.get_external_property(name + '_root', meson.get_external_property('arm64_root', ''))
  peer_usr = peer_root + '/usr'
  peer_rpath = ''
  peer_args = adapter.get('args', [])
  peer_link_args = []
  foreach folder : adapter.get('include', [])
    peer_args += '-isystem' + peer_usr / 'include' / folder
  endforeach
  if peer_root != ''
    peer_rpath = peer_usr / 'lib/aarch64-linux-gnu'
    peer_args += ['-isystem' + peer_usr / 'include', '-isystem' + peer_usr / 'include/aarch64-linux-gnu']
    # Unlike DT_RUNPATH, DT_RPATH also serves the libraries' own dependencies.
    peer_link_args += ['-Wl,--disable-new-dtags', '-Wl,-rpath-link,' + peer_rpath]
    loader = peer_rpath / 'ld-linux-aarch64.so.1'
    if import('fs').exists(loader)
      # The tree's C library is newer than the toolchain's, and has symbols that the linker cannot see.
      peer_link_args += ['-Wl,--dynamic-linker=' + loader, '-Wl,--allow-shlib-undefined']
    endif
  endif

  peer_libraries = [libm]
  is_found = true
  foreach library_name : adapter['libraries']
    peer_libraries += meson.get_compiler(language).find_library(library_name,
      dirs: peer_root != '' ? [peer_rpath] : [], required: feature)
    is_found = is_found and peer_libraries[-1].found()
  endforeach
  if not is_found
    continue
  endif
  if not is_variable('adapter_dep')
    subdir('common')
  endif

  peer_dep = declare_dependency(compile_args: peer_args, link_args: peer_link_args,
    dependencies: peer_libraries)
  # An adapter only passes descriptions on, and optimizing it would double the time to build it.
  peer_program = {'override_options': ['cpp_std=c++17', 'optimization=0'], 'build_rpath': peer_rpath}
  adapter_runner = executable('twincheck-runner-' + name, adapter['sources'],
    dependencies: [adapter_dep, peer_dep],
    install_rpath: peer_rpath,
    kwargs: installed_runner + peer_program,
  )
  adapter_runners += adapter_runner
  if has_tests and 'confirm' in adapter
    test('confirm-' + name,
      executable('confirm-' + name, adapter['confirm'], dependencies: peer_dep, kwargs: peer_program),
      suite: 'adapters')
  endif
  if has_tests and has_driver
    test('findings-' + name, python, args: ['-B', files('tests/test_findings.py'), name],
      env: test_env, depends: [driver, adapter_runner], suite: 'adapters', timeout: 900)
  endif
endforeach
