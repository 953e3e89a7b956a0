# The kernels' own optimisation level is fixed, so that every build type times the same code.
kernels = static_library(
  'kernels',
  'kernels/access.c',
  'kernels/bandwidth.c',
  'kernels/branch.c',
  'kernels/calibration.c',
  'kernels/chase.c',
  'kernels/clusters.c',
  'kernels/code.c',
  'kernels/contention.c',
  'kernels/curves.c',
  'kernels/cycle.c',
  'kernels/generated.c',
  'kernels/geometry.c',
  'kernels/geometry_findings.c',
  'kernels/groups.c',
  'kernels/l1i.c',
  'kernels/loaded.c',
  'kernels/matmul.c',
  'kernels/misses.c',
  'kernels/page_eviction.c',
  'kernels/page_rivals.c',
  'kernels/page_search.c',
  'kernels/page_timing.c',
  'kernels/ping_pong.c',
  'kernels/probes.c',
  'kernels/shuffle.c',
  'kernels/strided.c',
  'kernels/string_loops.c',
  'kernels/sync.c',
  'kernels/tlb.c',
  'kernels/vector.c',
  c_args: cc.get_supported_arguments('-falign-loops=64', '-ffp-contract=off'),
  dependencies: memstair_dep.partial_dependency(includes: true),
  override_options: ['optimization=2'] + file_by_file,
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

if is_top_level
  # For fleets: one file that runs on any Linux of the same architecture.
  executable(
    'memstair-static',
    'main.c',
    link_args: '-static',
    link_with: kernels,
    dependencies: memstair_dep,
    build_by_default: false,
  )
  subdir('manual')
  subdir('tests')
endif
