# shellcheck shell=bash disable=SC2154 # Shares its variables with common.sh, install.sh and tally.sh.
# The tests that depend on Prometheus's version, on Debian sid's Prometheus 3. conda-forge has only 2.
source "$root/scripts/lib/debian-suite.sh"

# Leaves prometheus and promtool in $tools/prometheus3/usr/bin. Remove that folder to get a newer one.
install_prometheus3() {
  if [[ ! -d $tools/prometheus3 ]]; then
    say "Unpacking Debian sid's Prometheus under build/tools/prometheus3/"
    with_suite sid unpack_from_suite "$tools/prometheus3" prometheus promtool || return
  fi
  "$tools/prometheus3/usr/bin/prometheus" --version | grep 'version 3\.'
}

prometheus3_dashboard_tests() { node_modules/.bin/tsc && node_tests "$build_dir" grafana/tests/*.test.mjs; }

# Needs the build in $build_dir. The tests on a real Slurm need root and that lab's packages.
prometheus3_tests() {
  local file
  local -x BATCHSIGHT_PROMETHEUS=$tools/prometheus3/usr/bin
  local promtool=$BATCHSIGHT_PROMETHEUS/promtool
  if ! install_prometheus3; then
    record failed "installing Prometheus 3"
    return 0
  fi
  for file in alerts/{prometheus,shard}.yml; do
    check "$file on Prometheus 3" "$promtool" check config --lint-fatal "$file"
  done
  for file in alerts/tests/*.yml; do check "$file on Prometheus 3" "$promtool" test rules "$file"; done
  suite "dashboard tests on Prometheus 3" prometheus3_dashboard_tests
  for file in tests/e2e/{alerts,backfill,disturbances,evidence,shards,live/history,live/node,live/paging}.test.mjs; do
    suite "$file on Prometheus 3" node_tests "$build_dir" "$file"
  done
}
