faults_sources = files(
  'block_matmul.c',
  'addressing.c', 'paths.c',
  'bfloat.c', 'norm.c', 'reduce.c', 'rope.c',
  'binary.c', 'copy.c', 'copy_assembly.c', 'copy_blocks.S', 'exp.c', 'floor.c', 'hard_swish.c',
  'main.c', 'narrow.c', 'pad.c', 'permute.c', 'pool_2x2.c', 'pool_float.c', 'pool_integer.c',
  'pool_max.c', 'pooling.c', 'quantize.c', 'requantize.c', 'rows.c', 'sigmoids.c', 'softmax.c',
  'table.c', 'weighted.c', 'workspace.c', 'long_sums.c', 'winograd.c',
  'attention.c', 'matmul.c',
)
faults_args = ['-fno-sanitize=all'] # its kernels are wrong on purpose
faults_libraries = []
if has_sve2
  faults_libraries += static_library('faults-sve', 'floor_sve.c',
    c_args: faults_args + ['-march=armv8.2-a+sve'], include_directories: ops_include, kwargs: internal)
  faults_args += '-DTW_HAS_SVE'
endif
if has_sme
  faults_sources += files('add_sme.S', 'add_sme.c')
  faults_args += '-DTW_HAS_SME'
endif
