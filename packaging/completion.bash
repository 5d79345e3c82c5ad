# Bash completion for passlens. Commands, options and passes come from the program itself.

# The first column of the lines of its input that follow a heading, as far as the next empty line.
_passlens_column() {
  awk -v heading="$1" '!NF { inside = 0 } inside { print $1 } $0 ~ heading { inside = 1 }'
}

_passlens() {
  local program=${1/#\~/$HOME} word=$2 previous=$3 words='' commands command=()
  commands=$("$program" --help 2>/dev/null | _passlens_column '^Commands')
  ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands" && command=("${COMP_WORDS[1]}")

  case $previous in
    --passes | --skip | --until | --step) words=$("$program" passes | _passlens_column '^pass ') ;;
    --pipeline) words=$("$program" passes | sed -n 's/^--pipeline \([^:]*\):.*/\1/p') ;;
    --target) words=$(echo ethos-u55-{32,64,128,256} ethos-u65-{256,512} ethos-u85-{128,256,512,1024,2048} tflite-micro) ;;
    --allow) words='interface lossy growth' ;;
    sample) words=$("$program" sample | cut -d' ' -f1) ;;
    *)
      if [[ $word == -* ]]; then
        words=$("$program" "${command[@]}" --help | _passlens_column '^Options' | grep '^-' | tr , ' ')
      elif ((COMP_CWORD == 1)); then
        words=$commands
      fi
      ;;
  esac
  # In a list, only what follows the last comma is completed. With no match, Bash completes file names.
  local last=${word##*,}
  mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$words" -- "$last")
}

complete -o default -F _passlens passlens
