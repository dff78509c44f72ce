/**
 * The `sh` scripts around every command on Linux and macOS. They and the command travel in the
 * environment, so that `ps` stays readable and a command's `pgrep -f` does not find its own wrapper.
 */

/**
 * Leads a new session. The command's output passes through `cat` because Node hands out sockets, on
 * which `> /dev/stderr` fails. The exit status follows in the same pipe, so it cannot overtake the
 * output. The traps let the plumbing survive a command's `kill 0`. Its arguments are the sandbox's wrapper, if any.
 */
export const LEADER = `
trap : TERM INT HUP
exec 3<&0 4>&2 </dev/null 2>/dev/null
PATH="/usr/bin:/bin:$PATH" FLOTILLA_SESSION=$$ /bin/sh -c 'eval "$FLOTILLA_WATCHER"' <&3 >&4 3<&- 4>&- &
exec 3<&- 4>&-
mark=$FLOTILLA_MARK
unset FLOTILLA_LEADER FLOTILLA_WATCHER FLOTILLA_MARK
{
  trap : TERM INT HUP
  (export "$mark=1"; exec "$@" /bin/sh -c 'eval "$FLOTILLA_ENTRY"' 2>&1)
  printf '\\001%s:%s\\001' "$mark" "$?"
} | { trap '' TERM INT HUP; PATH="/usr/bin:/bin:$PATH"; exec cat; }
exec >&-
wait
`

/** Becomes the command's shell, inside the wrapper. */
export const ENTRY = `
set -- "$FLOTILLA_SHELL" -c -- "$FLOTILLA_COMMAND"
unset FLOTILLA_ENTRY FLOTILLA_COMMAND FLOTILLA_SHELL
exec "$@"
`

/**
 * Answers each line from the owner with the tree's processes, and ends them all when the pipe closes,
 * which also happens when the owner is killed. A process group is not enough: `timeout` and job control
 * leave it, and daemons leave the session too. So a process belongs if it is in the session (on macOS,
 * the group), carries the mark in its environment, or descends from one that belongs. The
 * sandbox's `nsenter` is spared until the end: the namespace cannot close before it has reaped its child.
 */
export const WATCHER = `
trap '' TERM INT HUP PIPE
export LC_ALL=C
table() {
  if [ -r /proc/self/stat ]; then
    grep -lsF "$FLOTILLA_MARK=1" /proc/[0-9]*/environ
    cat /proc/[0-9]*/stat
  else
    ps -AEww -o pid=,command= | awk 'index($0, ENVIRON["FLOTILLA_MARK"] "=1") { print "/proc/" $1 "/" }'
    ps -A -o pid=,state=,ppid=,pgid= | awk '{ print $1, "()", $2, $3, $4, $4 }'
  fi
}
members() {
  table | awk -v leader="$FLOTILLA_SESSION" -v watcher=$$ '
    /^\\/proc/ { split($0, part, "/"); marked[part[3]] = 1; next }
    $2 == "(nsenter)" { spared[$1] = 1 }
    { pid = $1; sub(/.*\\) /, ""); if ($1 !~ /^[ZX]/) { parent[pid] = $2; session[pid] = $4 } }
    END {
      for (pid in parent) {
        if (pid == leader || parent[pid] == leader || (pid in spared)) continue
        belongs = 0; hops = 0
        for (at = pid; (at in parent) && hops++ < 1000; at = parent[at]) {
          if (at == watcher) { belongs = 0; break }
          if ((at in marked) || session[at] == leader) belongs = 1
        }
        if (belongs) printf "%s ", pid
      }
    }'
}
# One look can miss a daemon just as it forks and exits.
while read -r _; do left=$(members); [ -n "$left" ] || left=$(members); echo "$left"; done
left=$(members)
if [ -n "$left" ]; then
  kill -s TERM $left
  sleep 0.1
  kill -s KILL $(members) $left
  for _ in 1 2 3 4 5 6 7 8; do
    left=$(members)
    [ -n "$left" ] || break
    kill -s KILL $left
  done
fi
kill -s KILL 0
`
