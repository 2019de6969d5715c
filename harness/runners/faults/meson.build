# These are plain C, for every target.
faults_sources = files(
  'copy.c', 'floor.c', 'main.c', 'pad.c', 'permute.c', 'rows.c', 'table.c', 'workspace.c',
)
faults_args = ['-fno-sanitize=all'] # its kernels are wrong on purpose
faults_include = []
faults_libraries = []
if runner_os == 'linux'
  faults_sources += files('addressing.c')
endif
if target == 'armv7'
  faults_sources += files('armv7/add.c', 'armv7/copy.c', 'armv7/copy_blocks.S')
endif
if runner_arch == 'cortex_m'
  subdir('cortex_m')
endif
if target != 'aarch64'
  subdir_done()
endif

faults_include += neon_private_include
faults_sources += files(
  'attention.c', 'bfloat.c', 'binary.c', 'block_matmul.c', 'copy_assembly.c', 'copy_blocks.S',
  'exp.c', 'hard_swish.c', 'long_sums.c', 'matmul.c', 'narrow.c', 'norm.c', 'paths.c',
  'pool_2x2.c', 'pool_float.c', 'pool_integer.c', 'pool_max.c', 'pooling.c', 'quantize.c',
  'reduce.c', 'requantize.c', 'rope.c', 'sigmoids.c', 'softmax.c', 'weighted.c', 'winograd.c',
)
if has_sve2
  faults_libraries += static_library('faults-sve', 'floor_sve.c',
    c_args: faults_args + ['-march=armv8.2-a+sve'], include_directories: ops_include, kwargs: internal)
  faults_args += '-DTW_HAS_SVE'
endif
if has_sme
  faults_sources += files('add_sme.S', 'add_sme.c')
  faults_args += '-DTW_HAS_SME'
endif
