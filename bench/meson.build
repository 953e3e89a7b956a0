# The kernels' own optimisation level is fixed, so that every build type times the same code.
kernels = static_library(
  'kernels',
  'access.c', 'bandwidth.c', 'calibration.c', 'chase.c', 'contention.c', 'cycle.c', 'matmul.c',
  'probes.c', 'sync.c', 'vector.c',
  c_args: cc.get_supported_arguments('-falign-loops=64', '-ffp-contract=off'),
  dependencies: memstair_dep.partial_dependency(includes: true),
  override_options: ['optimization=2'],
  build_by_default: false,
)

memstair = executable(
  'memstair',
  'main.c',
  link_with: kernels,
  dependencies: memstair_dep,
  build_by_default: is_top_level,
  install: is_top_level,
)
