ref_include = include_directories('include')
ref_sources = files(
  'activation.c',
  'attention.c',
  'binary.c',
  'block_matmul.c',
  'conv2d.c',
  'convert.c',
  'copy.c',
  'decode.c',
  'dynamic.c',
  'encode.c',
  'fill.c',
  'floats.c',
  'floor.c',
  'fully_connected.c',
  'job.c',
  'matmul.c',
  'norm.c',
  'pad.c',
  'permute.c',
  'pool2d.c',
  'real.c',
  'reduce.c',
  'ref.c',
  'reshape.c',
  'result.c',
  'rope.c',
  'softmax.c',
  'sources.c',
  'sum.c',
  'weighted_mean.c',
  'winograd.c',
)

ref_lib = static_library('twincheck-ref', ref_sources,
  include_directories: ref_include, dependencies: [ops_dep, libm], kwargs: installed)
ref_dep = declare_dependency(link_with: ref_lib,
  include_directories: ref_include, dependencies: [ops_dep, libm])

driver_ref_dep = ref_dep
if driver_native
  driver_ref_dep = declare_dependency(
    link_with: static_library('driver-ref', ref_sources,
      include_directories: ref_include, dependencies: [driver_ops_dep, driver_libm], native: true,
      c_args: ['-O3', own_inlining],
      kwargs: internal),
    include_directories: ref_include,
    dependencies: [driver_ops_dep, driver_libm],
  )
endif

subdir('tests')
