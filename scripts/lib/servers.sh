# shellcheck shell=bash disable=SC2154 # Shares its variables with common.sh and scripts/run.
# Starts the servers of scripts/run, which keep their data and logs in $state.

declare -A server_names=()
web_flags=()

show() { printf '  %-13s %s\n' "$1" "$2"; }

is_listening() { grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp{,6}; }

# hold_lock FILE: for as long as the script runs. Fails if another run holds it.
hold_lock() {
  local descriptor
  exec {descriptor}>"$1" || return
  flock --nonblock "$descriptor" && return
  exec {descriptor}>&-
  return 1
}

# reserve_address VARIABLE PORT: sets it to the loopback address of PORT or, if that is taken, of the
# first free one among PORT + 100, + 200... The lock covers the time until its server starts.
reserve_address() {
  local port=$2
  mkdir -p "$tools/ports"
  while is_listening "$port" || ! hold_lock "$tools/ports/$port"; do
    ((port += 100, port < 65536)) || die "found no free port from $2 on"
  done
  printf -v "$1" '127.0.0.1:%s' "$port"
}

# ask ADDRESS/PATH [CURL_OPTION...]: the password goes through a pipe, since every user can read a command line.
ask() {
  { ! $private || echo "user = \"$(<"$state/login")\""; } |
    curl --disable --config - --silent --fail --noproxy '*' --max-time 5 "${@:2}" "http://$1"
}

# wait_until SECONDS COMMAND...: fails if the command has not succeeded by then.
wait_until() {
  local deadline=$((SECONDS + $1))
  until "${@:2}" >/dev/null; do
    check_servers
    ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

check_servers() {
  local pid name
  for pid in "${!server_names[@]}"; do
    ! kill -0 "$pid" 2>/dev/null || continue
    name=${server_names[$pid]}
    tail -n 20 "$state/$name.log" >&2
    die "$name stopped; its log is $state/$name.log"
  done
}

# start_server NAME ADDRESS COMMAND...: returns once ADDRESS is open, and sets $server_pid.
start_server() {
  "${@:3}" >"$state/$1.log" 2>&1 &
  server_pid=$!
  server_names[$server_pid]=$1
  wait_until 600 is_listening "${2##*:}" || die "$1 did not start; its log is $state/$1.log"
}

stop_server() {
  unset "server_names[$1]"
  kill "$1" 2>/dev/null || true
  wait "$1" || true
}

# Also what else runs in the background, such as a download.
stop_servers() {
  local pids
  mapfile -t pids < <(jobs -p)
  ((${#pids[@]} == 0)) || kill "${pids[@]}" 2>/dev/null || true
  wait
}

# Fails as soon as one of them stops.
watch_servers() {
  while true; do
    check_servers
    wait -n || true
  done
}

start_alertmanager() {
  start_server alertmanager "$alertmanager" "$tools/bin/alertmanager" "--web.listen-address=$alertmanager" \
    "--web.external-url=http://$alertmanager" --cluster.listen-address= \
    "--config.file=$root/alerts/alertmanager.yml" "--storage.path=$state/alertmanager" "${web_flags[@]}"
}

# configure_prometheus [SED_SCRIPT]: the shipped files, with this run's addresses.
configure_prometheus() {
  local file
  sed -e 's/^  scrape_interval: .*/  scrape_interval: 10s/' -e "s/127.0.0.1:10341/$exporter/; t" \
    -e "s/'127.0.0.1:9093'/$(! has_tool alertmanager || echo "'$alertmanager'")/" \
    "$root/alerts/prometheus.yml" >"$state/prometheus.yml"
  ! $private || sed -i 's/#+ //' "$state/prometheus.yml"
  ! $simulate || scrape_simulated_site "$state/prometheus.yml"
  rm -rf "$state/rules"
  cp -r "$root/alerts/rules" "$state/rules"
  for file in "$state"/{prometheus.yml,rules/*.yml}; do sed -Ei "${1:-}" "$file"; done
}

# At their usual intervals, the rules would be empty for the first minute. await_first_data restores
# them. The scrape interval cannot change too: that ends every series until the next scrape.
start_prometheus() {
  configure_prometheus 's/^( *(evaluation_)?interval): .*/\1: 2s/'
  start_server prometheus "$prometheus" "$tools/bin/prometheus" "--web.listen-address=$prometheus" \
    "--web.external-url=http://$prometheus" "--config.file=$state/prometheus.yml" \
    "--storage.tsdb.path=$state/prometheus" "${web_flags[@]}"
  prometheus_pid=$server_pid
  wait_until 600 ask "$prometheus/-/ready" || die "Prometheus did not start; its log is $state/prometheus.log"
}

# Recorded series that a scrape of this run has led to, or word that the scheduler has failed.
has_first_data() {
  local query='(timestamp(hpc:queue_jobs) > time() - 5) and on (cluster) (timestamp(hpc_workload_jobs) > time() - 11)
    or batchsight_source_failures_total{source="jobs"} > 0'
  [[ $(ask "$prometheus/api/v1/targets?state=active") != *'"health":"unknown"'* ]] || return 1
  [[ $(ask "$prometheus/api/v1/query" --data-urlencode "query=count($query)") == *'"value"'* ]]
}

await_first_data() {
  wait_until 60 has_first_data || say "Prometheus has no jobs yet; see http://$prometheus/targets"
  # The other rules, and those that read them, have their turn meanwhile.
  sleep 4
  configure_prometheus
  kill -HUP "$prometheus_pid"
}
