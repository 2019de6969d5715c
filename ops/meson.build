ops_include = include_directories('include')
ops_sources = files(
  'activation.c',
  'attention.c',
  'binary.c',
  'block_matmul.c',
  'contract.c',
  'conv2d.c',
  'convert.c',
  'cpu.c',
  'expression.c',
  'field.c',
  'floor.c',
  'fully_connected.c',
  'kernel.c',
  'matmul.c',
  'movement.c',
  'norm.c',
  'op.c',
  'ops.c',
  'opt_in.c',
  'pool2d.c',
  'problem.c',
  'reduce.c',
  'rope.c',
  'shape.c',
  'sliding.c',
  'softmax.c',
  'tensor.c',
  'window.c',
)

# Read from the list of ops, so that a new op gets its conformance test unasked.
op_names = []
foreach word : import('fs').read('include/twincheck/ops/list.h').split()
  if word.startswith('OP(tw_op_')
    op_names += word.substring(9).split(',')[0]
  endif
endforeach

ops_lib = static_library('twincheck-ops', ops_sources, include_directories: ops_include,
  c_args: own_inlining, kwargs: installed)
ops_dep = declare_dependency(link_with: ops_lib, include_directories: ops_include)

driver_ops_dep = ops_dep
if driver_native
  driver_ops_dep = declare_dependency(
    link_with: static_library('driver-ops', ops_sources,
      include_directories: ops_include, c_args: own_inlining, native: true, kwargs: internal),
    include_directories: ops_include,
  )
endif

subdir('tests')
