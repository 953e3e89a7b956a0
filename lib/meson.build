sources = files(
  'base/array.c',
  'base/error.c',
  'base/lists.c',
  'base/output.c',
  'base/stats.c',
  'base/status.c',
  'base/text.c',
  'machine/cpus.c',
  'machine/files.c',
  'machine/machine.c',
  'machine/memory.c',
  'table/cells.c',
  'table/pool.c',
  'table/read.c',
  'table/records.c',
  'table/rows.c',
  'table/wide.c',
  'table/write.c',
  'counters/event.c',
  'counters/group.c',
  'counters/meter.c',
  'counters/model.c',
  'counters/plan.c',
  'counters/pmu.c',
  'counters/probe.c',
  'counters/region.c',
  'counters/selection.c',
  'counters/step.c',
  'counters/sysfs.c',
  'counters/vendor.c',
  'harness/arena.c',
  'harness/barrier.c',
  'harness/job.c',
  'harness/layout.c',
  'harness/modelled.c',
  'harness/pacer.c',
  'harness/rounds.c',
  'harness/rows.c',
  'harness/sample.c',
  'harness/schedule.c',
  'harness/state.c',
  'harness/stepped.c',
  'harness/suite.c',
  'harness/tally.c',
  'harness/timed.c',
  'analysis/compare.c',
  'analysis/expected.c',
  'analysis/levels.c',
  'analysis/probes.c',
  'analysis/summary.c',
  'view/families.c',
  'view/figures.c',
  'view/gnuplot.c',
  'view/grid.c',
  'view/page.c',
  'view/script.c',
  'view/sweep_table.c',
  'cli/caveats.c',
  'cli/cli.c',
  'cli/compare.c',
  'cli/facts.c',
  'cli/findings.c',
  'cli/info.c',
  'cli/list.c',
  'cli/main.c',
  'cli/measure.c',
  'cli/overview.c',
  'cli/plot.c',
  'cli/report.c',
  'cli/run.c',
  'cli/validate.c',
)

public_include = include_directories('include')
private_include = include_directories('.')
libc_parts = [cc.find_library('m', required: false), dependency('threads')]

library = both_libraries(
  'memstair',
  sources,
  c_args: '-DMEMSTAIR_VERSION="@0@"'.format(meson.project_version()),
  dependencies: libc_parts,
  gnu_symbol_visibility: 'hidden',
  include_directories: [public_include, private_include, scripts_include],
  install: is_top_level,
  version: meson.project_version(),
)

# Programs link it statically, so that one file is all a machine needs.
memstair_dep = declare_dependency(
  dependencies: libc_parts,
  include_directories: public_include,
  link_with: library.get_static_lib(),
)
meson.override_dependency('memstair', memstair_dep)

if is_top_level
  install_headers('include/memstair.h')
  import('pkgconfig').generate(
    library,
    description: 'Performance counters and a harness for cache and memory microbenchmarks',
  )
  region_example = executable('region', 'examples/region.c', dependencies: memstair_dep)
  kernel_example = executable('kernel', 'examples/kernel.c', dependencies: memstair_dep)
  subdir('tests')
endif
