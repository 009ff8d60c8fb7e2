# shellcheck shell=bash
# Completes brood's commands and flags from its own --help, and file names otherwise.
_brood() {
  local word=${COMP_WORDS[COMP_CWORD]} words
  if ((COMP_CWORD == 1)); then
    words="--help --version $("$1" --help | sed -En '/^SUBCOMMANDS/,$s/^  ([a-z]+) .*/\1/p')"
  elif [[ $word == -* ]]; then
    words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -En 's/^ {2,10}(-h, +)?(--[a-z-]+).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word")
}
complete -o default -F _brood brood
