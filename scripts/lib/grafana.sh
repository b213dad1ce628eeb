# shellcheck shell=bash disable=SC2154 # Shares its variables with scripts/run and servers.sh.
# The Grafana of scripts/run: the installed one, or else a pinned release.

grafana_archive=${BATCHSIGHT_GRAFANA_ARCHIVE:-https://dl.grafana.com/grafana/release/12.4.2/grafana_12.4.2_23531306697_linux_amd64.tar.gz}
grafana_sha256=${BATCHSIGHT_GRAFANA_SHA256:-f240b200a803bf64592fae645331750c2681df5f07496743d714db12393a591f}

# Sets $grafana_home and $grafana_program. A package's `grafana` on PATH is a script that forces the site's own
# configuration and database, so it is never run.
find_installed_grafana() {
  local found prefix
  found=$(PATH=$PATH:/usr/sbin command -v grafana) || return
  found=$(realpath "$found")
  prefix=${found%/*/*}
  for grafana_home in "$prefix/share/grafana" "$prefix"; do
    [[ -e $grafana_home/conf/defaults.ini ]] || continue
    for grafana_program in "$grafana_home/bin/grafana" "$prefix/libexec/grafana/grafana"; do
      [[ ! -x $grafana_program ]] || return 0
    done
    grafana_program=$found
    [[ $(head -c 2 "$found") == '#!' ]] || return 0
  done
  return 1
}

# fetch_grafana DIR: runs in the background. On a failure it says so in one line, and leaves no DIR.
fetch_grafana() {
  local work problem
  work=$(mktemp -d "$1.XXXXXX")
  # shellcheck disable=SC2064 # $work is local.
  trap "kill \$(jobs -p) 2>/dev/null || true; rm -rf ${work@Q}" EXIT
  trap exit TERM
  curl --fail --silent --show-error --location --connect-timeout 5 --speed-limit 1000 --speed-time 20 \
    --output "$work/archive" "$grafana_archive" 2>"$work/error" &
  if ! wait $!; then
    problem=$(head -n 1 "$work/error")
  elif ! sha256sum --check --status <<<"$grafana_sha256  $work/archive"; then
    problem="the download has the wrong checksum"
  elif ! mkdir "$work/home" || ! tar -xzf "$work/archive" -C "$work/home" --strip-components=1 --no-same-owner; then
    problem="the download cannot be unpacked"
  fi
  if [[ -n ${problem:-} ]]; then
    say "Running without Grafana, which could not be fetched: $problem"
  else
    mv -T "$work/home" "$1" 2>/dev/null || true # Another run may have been quicker.
  fi
}

find_grafana() {
  ! find_installed_grafana || return 0
  grafana_home=${state%/*}/grafana-${grafana_sha256:0:12}
  grafana_program=$grafana_home/bin/grafana
  [[ ! -x $grafana_program ]] || return 0
  if [[ $(uname -m) != x86_64 && -z ${BATCHSIGHT_GRAFANA_ARCHIVE:-} ]]; then
    say "Running without Grafana: none is installed, and the pinned release is for x86-64"
    return
  fi
  say "Fetching Grafana in the background; --no-grafana skips that"
  fetch_grafana "$grafana_home" &
  grafana_fetch_pid=$!
}

# Fails if there is no Grafana to start.
start_grafana() {
  local login name unset=() provisioning=$root/grafana/provisioning
  [[ -z ${grafana_fetch_pid:-} ]] || wait "$grafana_fetch_pid" || true
  [[ -x $grafana_program ]] || return
  if $private; then
    login=(GF_AUTH_ANONYMOUS_ENABLED=false GF_SECURITY_ADMIN_USER=prometheus
      "GF_SECURITY_ADMIN_PASSWORD=\$__file{$state/password}")
    cp -r "$provisioning" "$state/"
    provisioning=$state/provisioning
    # On standard input, since every user can read a command line.
    sed -i -f - "$provisioning/datasources/batchsight.yml" <<<"s/#+ //; s|\$__file{[^}]*}|$(<"$state/password")|"
  else
    # There is no administrator, whose default password the host's other users would know.
    login=(GF_AUTH_ANONYMOUS_ENABLED=true GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION=true)
  fi
  # No setting of the site's may reach it: not from the environment, and not from conf/custom.ini.
  for name in "${!GF_@}"; do unset+=("--unset=$name"); done
  : >"$state/grafana.ini"
  start_server grafana "$grafana" env "${unset[@]}" \
    "BATCHSIGHT_PROMETHEUS_URL=http://$prometheus" "BATCHSIGHT_DASHBOARDS=$root/grafana/dashboards" \
    "GF_SERVER_HTTP_ADDR=${grafana%:*}" "GF_SERVER_HTTP_PORT=${grafana##*:}" \
    "GF_PATHS_PROVISIONING=$provisioning" "GF_PATHS_DATA=$state/grafana" "GF_PATHS_LOGS=$state/grafana/logs" \
    "GF_PATHS_PLUGINS=$state/grafana/plugins" GF_LOG_MODE=console "${login[@]}" \
    "GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH=$root/grafana/dashboards/batchsight-overview.json" \
    GF_ANALYTICS_REPORTING_ENABLED=false GF_ANALYTICS_CHECK_FOR_UPDATES=false \
    GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES=false GF_PLUGINS_PREINSTALL_DISABLED=true \
    "$grafana_program" server "--homepath=$grafana_home" "--config=$state/grafana.ini"
  wait_until 60 ask "$grafana/api/health" || say "Grafana is slow to start; its log is $state/grafana.log"
}
