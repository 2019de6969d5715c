adapter_dep = declare_dependency(
  link_with: static_library('adapter', 'adapter.c', dependencies: runner_dep,
    build_by_default: false),
  include_directories: include_directories('.'),
  dependencies: [runner_dep, libm],
)
