#!/bin/bash
# gasurr runs this in a trial directory, with the arguments SECONDS PROGRAM [WORD...].
# It outlives gasurr, enforces the timeout, and records the exit status.
# It is used where the faster supervisor.c may not run, such as on the nodes of a cluster.

# A second copy, such as a job that was submitted twice, stops here.
set -o noclobber
: >.started || exit

# Pre-emption with a GraceTime signals only the job's steps. A solver may then exit with any status,
# even 0, and the job's final state does not show it. The output goes to .slurm.log.
was_interrupted_by_slurm() {
    local record
    if ! record=$(SLURM_TIME_FORMAT=standard /usr/bin/timeout 20 scontrol show job "$SLURM_JOB_ID"); then
        # Without the controller, use slurmstepd's message, which a timeout causes too.
        ((status != 124 && status != 137)) && grep -a "STEP $SLURM_JOB_ID\..* CANCELLED AT " stderr
    elif [[ $record == *' PreemptTime='[0-9]* ]]; then
        # If a new step gets id 0, the command started no step and received no signal.
        [[ $(/usr/bin/timeout 10 srun -N1 -n1 printenv SLURM_STEP_ID) != 0 ]] &&
            echo "gasurr: exit status $status discarded DUE TO PREEMPTION"
    else
        # At a time limit or scancel, the steps may get their signal before this script does.
        [[ $record =~ JobState=(COMPLETING|CANCELLED|TIMEOUT) ]]
    fi
}

# `timeout` leads the command's process group. On a signal, record no status.
trap 'kill $!; wait; kill -KILL -- -$!; exit 143' TERM HUP INT
/usr/bin/timeout --kill-after=2 "$@" <stdin >|stdout 2>|stderr 3>&- 4>&- &
echo "$$ $! $HOSTNAME" >>.lock
wait $!
status=$?
kill -KILL -- -$! 2>/dev/null
[[ -e .job && $SLURM_JOB_ID ]] && was_interrupted_by_slurm 2>/dev/null && exit 143
# A failure on a full disk is not a result of the point: without a status the trial is run again.
((status == 0 || $(stat -f -c '%b == 0 || %a > 64' .))) || exit $status
echo $status >.status
exit $status
