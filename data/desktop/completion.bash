# shellcheck shell=bash
# Completion for passlens. It asks the program for its commands, options and passes. Anything else is a file name.

_passlens() {
  local program=$1 word=$2 option=$3 command=${COMP_WORDS[1]} head='' choices=''
  local names='s/^  \([a-z][a-z0-9-]*\)  *[A-Z].*/\1/p'

  # Bash splits --option=value into three words.
  [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
  if ((COMP_CWORD == 1)) || [[ $option == help ]]; then
    choices=$("$program" --help | sed -n "$names")
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
  else
    case $option in
    --by) choices='node scope op' ;;
    --colour | --color) choices='time multiply-adds bytes error' ;;
    --output-format) choices='pb npy' ;;
    --side) choices='before after diff' ;;
    --sort) choices='time multiply-adds bytes order' ;;
    --target) choices='onnxruntime none' ;;
    passes) choices=$("$program" passes | sed -n "$names") ;;
    --passes | --pass | --skip | --then | --expect | --rule)
      choices=$("$program" passes | sed -n -e '/--opset or --without/q' -e "$names")
      [[ ! $option =~ ^--(passes|then)$ ]] || choices+=' default kernels none'
      head=${word%"${word##*,}"}
      ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -P "$head" -W "$choices" -- "${word#"$head"}")
}

complete -o default -F _passlens passlens
