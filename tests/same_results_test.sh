#!/usr/bin/env bash
# Usage: tests/same_results_test.sh GPUSIM OTHER_GPUSIM
# Two builds, by other compilers or of other types, must write the same results to the byte.
set -euo pipefail

runs=(
  traces/h100/{histogram_shared,matmul_mma,spmv_scalar,texture_2d}.gtrace
  'traces/h100/bfs_step.gtrace --config a100 --set l2.replacement=random --set l1.prefetcher=stride'
  'tests/frozen/v1/program.gtrace --caches carried'
)
for run in "${runs[@]}"; do
  # A run is several words.
  # shellcheck disable=SC2086
  first=$("$1" run $run --json -) && second=$("$2" run $run --json - --threads 2) || exit 1
  diff <(echo "$first") <(echo "$second")
done
echo "$1 and $2 agree on ${#runs[@]} runs"
