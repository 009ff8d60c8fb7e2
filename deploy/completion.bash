# shellcheck shell=bash
# Completes brood's commands and flags from its own --help, and file names otherwise.
_brood() {
  local word=${COMP_WORDS[COMP_CWORD]} words
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$1" --help | sed -En 's/^  ([a-z]+)  +[A-Z].*/\1/p' | sort)"
  elif [[ $word == -* ]]; then
    words="--help $("$1" "${COMP_WORDS[1]}" --help-all 2>/dev/null | sed -En 's/^  (--[a-z0-9-]+).*/\1/p')"
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word")
}
complete -o default -F _brood brood
