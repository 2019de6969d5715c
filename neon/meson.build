neon_include = include_directories('include')
neon_private_include = include_directories('.')

# Sources by the instructions that they may use. Each folder adds its own.
neon_sources = files('dispatch.c', 'kernels.c')
neon_aarch64_sources = []
neon_fp16_sources = []
neon_fp16fml_sources = []
neon_dotprod_sources = []
neon_sve2_sources = []
neon_sme2_sources = []
neon_i8mm_sources = []
neon_bf16_sources = []

subdir('common')
subdir('activation')
subdir('binary')
subdir('convert')
subdir('floor')
subdir('movement')
subdir('norm')
subdir('pool2d')
subdir('reduce')
subdir('rope')
subdir('softmax')
subdir('weighted')
if target == 'aarch64'
  subdir('block_matmul')
  subdir('products')
  neon_sources += neon_aarch64_sources
endif

# Line tables, for `run --coverage`. They change no instruction.
neon_args = get_option('debug') ? [] : ['-g1']

if target == 'armv7'
  neon_args += ['-include', meson.current_source_dir() / 'common/armv7.h']
  # gcc has no half-precision types without this. It brings no instructions.
  neon_args += meson.get_compiler('c').get_supported_arguments('-mfp16-format=ieee')
elif runner_arch == 'cortex_m'
  subdir('cortex_m')
endif

# The scalable kernels are left out where the tools lack SVE2 or SME. Those for SME2 are assembly,
# and C without special flags.
has_sve2 = meson.get_compiler('c').compiles('''
  #include <arm_sve.h>
  svuint8_t f(svuint8_t x) { return svtbx(x, x, x); }''', args: '-march=armv8.2-a+sve2', name: 'SVE2')
has_sme = meson.get_compiler('c').compiles(
  'void f(void) { __asm__(".arch_extension sme; rdsvl x9, #1; zero {za}"); }', name: 'SME assembly')
neon_args += has_sve2 ? ['-DTW_HAS_SVE2'] : []
neon_args += has_sme ? ['-DTW_HAS_SME2'] : []
neon_sources += has_sme ? neon_sme2_sources : []

# A library per set of flags keeps newer instructions out of code that every CPU runs.
neon_extensions = []
foreach name, extension : {
  'fp16': [neon_fp16_sources, 'armv8.2-a+fp16'],
  'fp16fml': [neon_fp16fml_sources, 'armv8.2-a+fp16+fp16fml'],
  'bf16': [neon_bf16_sources, 'armv8.2-a+bf16'],
  'sve2': [has_sve2 ? neon_sve2_sources : [], 'armv8.2-a+sve2'],
  'dotprod': [neon_dotprod_sources, 'armv8.2-a+dotprod'],
  'i8mm': [neon_i8mm_sources, 'armv8.2-a+dotprod+i8mm'],
}
  if target == 'aarch64' and extension[0].length() > 0
    neon_extensions += static_library('neon-' + name, extension[0],
      c_args: [neon_args, '-march=' + extension[1]],
      include_directories: [neon_include, neon_private_include, ops_include],
      kwargs: internal,
    )
  endif
endforeach

neon_lib = static_library('twincheck-neon', neon_sources,
  c_args: neon_args,
  include_directories: [neon_include, neon_private_include],
  link_whole: neon_extensions,
  dependencies: [ops_dep, libm],
  kwargs: installed,
)
neon_dep = declare_dependency(
  link_with: neon_lib,
  include_directories: neon_include,
  dependencies: [ops_dep, libm],
)

subdir('tests')
