#!/usr/bin/env bash
# Runs a command beside a Slurm cluster of one node. The cluster has network and process namespaces
# of its own, so it reaches nothing else and ends with the command.
set -euo pipefail
isolate=(unshare --net --uts --pid --mount-proc --kill-child)

install_slurm() {
    # shellcheck source=scripts/packages.sh
    source "$(dirname "$0")/../../../scripts/packages.sh"
    local service new=()
    for service in munge slurmctld slurmd; do
        dpkg -s "$service" &>/dev/null || new+=("$service")
    done
    install_missing slurm
    # Debian starts a package's service, but these were installed only for the tests.
    if ((${#new[@]})) && [[ -d /run/systemd/system ]]; then
        systemctl disable --now "${new[@]}"
    fi
}

if [[ $1 != --inside ]]; then
    if ((EUID != 0)) || ! "${isolate[@]}" true 2>/dev/null; then
        echo "Skipped the Slurm tests: they need root, with the right to make namespaces."
        exit 77
    fi
    install_slurm
    directory=$(mktemp -d)
    trap 'rm -rf "$directory"' EXIT
    "${isolate[@]}" "$0" --inside "$directory" "$@"
    exit
fi

directory=$2
shift 2
hostname localhost
ip link set lo up
# Slurm resolves names only where some address other than 127.0.0.1 exists.
ip address add 127.0.0.2/8 dev lo

# Nothing outside the namespace can connect, so the cluster needs no authentication.
export SLURM_CONF=$directory/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation=$directory/state
SlurmdSpoolDir=$directory/spool
SlurmctldPidFile=$directory/slurmctld.pid
SlurmdPidFile=$directory/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=10
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=1000
PartitionName=normal Nodes=node Default=YES PriorityTier=1
PartitionName=grace Nodes=node PriorityTier=1 GraceTime=60 MaxTime=10
PartitionName=urgent Nodes=node PriorityTier=2
END
mkdir "$directory/state" "$directory/spool"
slurmctld -D &>"$directory/slurmctld.log" &
slurmd -D -N node &>"$directory/slurmd.log" &

wait_for_node() {
    while ((SECONDS < 60)); do
        [[ $(sinfo --noheader --format=%T 2>/dev/null) != idle ]] || return 0
        sleep 0.2
    done
    return 1
}

if ! wait_for_node || ! "$@"; then
    tail -n 40 "$directory"/*.log
    exit 1
fi
