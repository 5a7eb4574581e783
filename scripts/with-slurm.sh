#!/usr/bin/env bash
# isolated.sh with-slurm.sh COMMAND...: run COMMAND beside a one-node Slurm.
set -euo pipefail
: "${PHASESCAN_ISOLATED:?run this under isolated.sh, which ends the daemons}"

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 755 "$state"
mkdir "$state"/{state,spool,munge}
export SLURM_CONF=$state/slurm.conf
# A requeued job waits until its credential expires.
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge/socket,cred_expire=5
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=main Nodes=ALL Default=YES
CONF

mungekey --create --keyfile "$state/munge/key"
munged --foreground --origin=127.0.0.1 --socket "$state/munge/socket" --key-file "$state/munge/key" \
  --pid-file "$state/munge/pid" --seed-file "$state/munge/seed" &>"$state/munged.log" &
timeout 60 bash -c 'until [[ -S $1 ]]; do sleep 0.1; done' - "$state/munge/socket"
slurmctld -D -c &>"$state/slurmctld.log" &
slurmd -D -N localhost &>"$state/slurmd.log" &

if ! timeout 120 bash -c 'until [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; do sleep 0.2; done' || ! "$@"; then
  tail -n 15 "$state"/*.log >&2
  exit 1
fi
