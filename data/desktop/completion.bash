# shellcheck shell=bash
# Completion for passlens. Commands, options and passes are asked of the program. All else is a file name.

_passlens() {
  local program=$1 word=$2 option=$3 command=${COMP_WORDS[1]} head='' choices=''

  [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
  elif [[ $option == --side ]]; then
    choices='before after diff'
  elif [[ $option =~ ^(--passes|--pass|--skip|--then|passes)$ ]]; then
    choices=$("$program" passes | sed -n 's/^  \([a-z-]*\) .*/\1/p')
    [[ ! $option =~ ^--(passes|then)$ ]] || choices+=' default kernels none'
    head=${word%"${word##*,}"}
  fi
  mapfile -t COMPREPLY < <(compgen -P "$head" -W "$choices" -- "${word#"$head"}")
}

complete -o default -F _passlens passlens
