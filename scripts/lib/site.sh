# shellcheck shell=bash disable=SC2034,SC2154 # Shares its variables with scripts/run and servers.sh.
# The simulated site of scripts/run. $state/site and $state/prometheus are kept for the next start.

# site_command COMMAND DIR [FLAG...]: see tests/site/main.mjs.
site_command() {
  BATCHSIGHT_BUILD=$build_dir exec node "$root/tests/site/main.mjs" "$1" "--dir=$2" \
    "--nodes=${site_flags[--nodes]}" "--seed=${site_flags[--seed]}" "${@:3}"
}

# read_simulated_cluster DIR SCHEDULER: sets $cluster_environment and $cluster_flags.
read_simulated_cluster() {
  mapfile -t cluster_environment < <(grep -v '^--' "$1/$2.args")
  mapfile -t cluster_flags < <(grep '^--' "$1/$2.args")
}

# start_simulated_exporter DIR SCHEDULER ADDRESS [FLAG...]: a FLAG takes the place of the site's own.
start_simulated_exporter() {
  local flag flags=()
  read_simulated_cluster "$1" "$2"
  for flag in "${cluster_flags[@]}"; do [[ " ${*:4}" == *" ${flag%%=*}"* ]] || flags+=("$flag"); done
  start_server "batchsight-$2" "$3" env "${cluster_environment[@]}" \
    "$build_dir/batchsight" serve "--web.listen-address=$3" "${flags[@]}" "${@:4}"
}

has_simulated_past() { [[ $(ask "$exporter/metrics") == *hpc_usage_cpu_allocated* ]]; }

# Shows the pages at once, and then brings Prometheus's history up to now.
prepare_simulated_site() {
  local hours=${site_flags[--history]:-$((site_flags[--nodes] > 200 ? 0 : 24))} settings until first=$state/site
  has_tool prometheus || hours=0
  reserve_address second_exporter 10343
  reserve_address simulated_nodes 10344
  settings="${site_flags[--nodes]} ${site_flags[--seed]} $hours"
  until=$(cat "$state/site/until" 2>/dev/null) || until=0
  if [[ $until == 0 || $(cat "$state/site/settings") != "$settings" ]]; then
    rm -rf "$state/site" "$state/prometheus"
    until=0
  fi
  rm -rf "$state/first"
  (site_command install "$state/site")
  echo "$settings" >"$state/site/settings"
  # The history and the ledger must be made together. Meanwhile the pages have a ledger of their own.
  if ((hours > 0 && EPOCHSECONDS - ${until:-0} > 900)); then
    first=$state/first
    (site_command install "$first")
  fi
  start_simulated_exporter "$first" slurm "$listen_address" "${exporter_flags[@]}"
  first_exporter_pid=$server_pid
  show_pages has_simulated_past
  [[ $first == "$state/first" ]] || return 0
  site_command past "$state/site" "--history=$hours" "--prometheus=$state/prometheus" \
    "--slurm=$exporter" "--lsf=$second_exporter" "--grafana=${grafana:-127.0.0.1:3000}" &
  wait $! || die "could not simulate the history"
}

# A batchsight for the command line, on the simulated Slurm cluster.
write_simulated_command() {
  read_simulated_cluster "$state/site" slurm
  cat >"$state/batchsight" <<END
#!/bin/bash
case \${1:-} in
  jobs | job) set -- "\$@" --scheduler=slurm --exporter.url=http://$exporter ;;
  queues | check | once) set -- "\$@" --scheduler=slurm ;;
  report | digest) set -- "\$@" $(printf '%q ' "--storage.path=$state/site/simulated/ledger") ;;
esac
exec env ${cluster_environment[*]@Q} ${build_dir@Q}/batchsight "\$@"
END
  chmod +x "$state/batchsight"
}

start_simulated_site() {
  start_server simulator "$simulated_nodes" site_command serve "$state/site" "--listen=$simulated_nodes"
  stop_server "$first_exporter_pid"
  start_simulated_exporter "$state/site" slurm "$listen_address" "${exporter_flags[@]}"
  start_simulated_exporter "$state/site" lsf "$second_exporter" ${grafana:+"--grafana.url=http://$grafana"}
  rm -rf "$state/first"
  write_simulated_command
}

# scrape_simulated_site PROMETHEUS_CONFIGURATION
scrape_simulated_site() {
  # Simulated nodes are not on the network, where their names may be those of real machines. The
  # instances have names, so that their history goes on if a port changes.
  local slurm="{targets: ['$exporter'], labels: {instance: simulated}}"
  local lsf="{targets: ['$second_exporter'], labels: {instance: sim-lsf}}"
  sed -i -e '/http_sd_configs/,$d' -e "/job_name: batchsight$/,/targets/s/- targets.*/- $slurm\n      - $lsf/" "$1"
  echo "    static_configs: [{targets: ['$simulated_nodes'], labels: {cluster: simulated, instance: nodes}}]" >>"$1"
}
