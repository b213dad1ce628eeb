# Packs the files that `scripts/package rpm` has built and staged. Paths and commands are written
# out, because the macros for them depend on the system that runs rpmbuild.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
# What the rpm of RHEL 8 reads, in FIPS mode too.
%global _binary_payload w6.gzdio
%global _binary_filedigest_algorithm 8

Name: batchsight
Version: %{staged_version}
Release: 1
Summary: Prometheus exporter for HPC batch schedulers
License: Apache-2.0
# The bundled libraries must not be offered to other packages.
AutoReqProv: no
Requires: glibc >= 2.28
Requires: tzdata
Requires(pre): /usr/sbin/useradd
Recommends: ca-certificates

%description
Reads Slurm, Grid Engine, Torque, PBS and LSF, and comes with Grafana
dashboards and alert rules. The licences of the bundled libraries are in
/usr/share/doc/batchsight/licenses.

%install
mkdir -p "%{buildroot}"
cp -a "%{stage}" "%{buildroot}/usr"
cp -a "%{stage}/share/batchsight/etc" "%{buildroot}/etc"

%pre
getent passwd batchsight >/dev/null ||
  useradd --system --user-group --home-dir /var/lib/batchsight --shell /sbin/nologin batchsight

%post
# Enables neither role: only the administrator knows which one this host has.
if [ -d /run/systemd/system ]; then systemctl daemon-reload || true; fi

%preun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
  systemctl disable --now batchsight.service batchsight-node.service batchsight-digest.timer batchsight-digest.service || true
fi

%postun
# The ledger stays, and so its user: schedulers forget what it remembers.
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  [ "$1" = 0 ] || systemctl try-restart batchsight.service batchsight-node.service || true
fi

%files
%dir /etc/batchsight
%config(noreplace) /etc/batchsight/batchsight.yml
%config(noreplace) /etc/default/batchsight
%config(noreplace) /etc/default/batchsight-node
/usr/bin/batchsight
/usr/lib/batchsight
/usr/lib/systemd/system/batchsight.service
/usr/lib/systemd/system/batchsight-node.service
/usr/lib/systemd/system/batchsight-digest.service
/usr/lib/systemd/system/batchsight-digest.timer
/usr/share/bash-completion/completions/batchsight
/usr/share/batchsight
%doc /usr/share/doc/batchsight
%doc /usr/share/man/man1/batchsight.1
