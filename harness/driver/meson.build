# The driver's sources, in the order that a case flows. Each stage adds its own.
driver_include = include_directories('.', '..', 'include')
driver_sources = protocol_sources
subdir('base')
subdir('cases')
subdir('generate')
subdir('session')
subdir('coverage')
subdir('explore')
subdir('judge')
subdir('shrink')
subdir('findings')
subdir('report')
subdir('commands')

if has_driver
  driver_libraries = [
    driver_ref_dep,
    driver_ops_dep,
    driver_libm,
    dependency('jansson', native: driver_native),
    dependency('libmd', native: driver_native),
    dependency('dl', native: driver_native),
    dependency('threads', native: driver_native),
  ]
  driver_lib = static_library('driver', driver_sources,
    c_args: [runners_from_bin_arg, own_inlining],
    include_directories: driver_include,
    implicit_include_directories: false,
    dependencies: driver_libraries,
    native: driver_native,
    kwargs: internal,
  )
  driver_dep = declare_dependency(link_with: driver_lib,
    include_directories: driver_include, dependencies: driver_libraries)

  # A module links nothing: it finds the public functions in the driver that loads it.
  exported_driver_deps = [
    driver_dep.as_link_whole(), driver_ref_dep.as_link_whole(), driver_ops_dep.as_link_whole(),
  ]
  module_dep = declare_dependency(
    include_directories: [include_directories('include'), ref_include, ops_include],
    dependencies: driver_libm,
  )
endif
