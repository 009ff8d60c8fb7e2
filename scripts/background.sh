# shellcheck shell=bash
# Steps of ./run that go on beside others. Call these from the top of the checkout.

declare -A background_jobs=()

# start_job NAME COMMAND...: its output is kept in build/NAME.log until finish_job prints it.
start_job() {
  mkdir -p build
  trap stop_jobs EXIT
  # Job control gives the job a process group of its own, so that all of its children can be ended.
  set -m
  "${@:2}" </dev/null &>"build/$1.log" &
  background_jobs[$1]=$!
  set +m
}

# finish_job NAME: waits for the job, and fails if it failed.
finish_job() {
  local status=0
  wait "${background_jobs[$1]}" || status=$?
  unset "background_jobs[$1]"
  cat "build/$1.log"
  if ((status != 0)); then echo "run: $1 has failed" >&2; fi
  return "$status"
}

stop_jobs() {
  local job
  for job in "${background_jobs[@]}"; do kill -- "-$job" 2>/dev/null || true; done
}

# when_idle COMMAND...: for a job that is to take only the processor time that nothing else wants.
when_idle() {
  # A worker's --yield-above knows such load by its niceness.
  renice --priority 19 --pid "$BASHPID" >/dev/null
  chrt --idle --pid 0 "$BASHPID" || true
  "$@"
}
