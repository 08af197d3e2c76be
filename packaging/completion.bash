# shellcheck shell=bash
# Completes cugrab's commands, options and stages from its own help, and anything else as a file name.

_cugrab() {
  local typed=${COMP_WORDS[COMP_CWORD]} words=
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    -c | --camera) words="sim sim-gige gentl: $(compgen -G '/dev/video*')" ;;
    -p | --pipeline) words=$("$1" grab --help-stages | grep -o '^[a-z][a-z0-9_]*') ;;
    --device) words='auto cpu cuda' ;;
    --memory) words='auto mapped write-combined registered managed staged host' ;;
    --queue) words='ordered latest' ;;
    --match) words='time count' ;;
    --trigger) words='Software Action Line0 Line1 Off' ;;
    --event) words='ExposureStart ExposureEnd' ;;
    --signal) words='UserOutput0 UserOutput1 UserOutput2 UserOutput3' ;;
    --receiver) words='auto direct aravis' ;;
    --usb-mode) words='auto sync async' ;;
    --as) words=$(printf '%s ' Mono{8,10,12,16} Bayer{RG,GR,GB,BG}{8,10,12,16} RGB8 BGR8) ;;
    --byte-order) words='little big' ;;
    *)
      if ((COMP_CWORD == 1)); then
        words="--help --version $("$1" --help | sed -n '/^subcommands:/I,$s/^  \([a-z]\+\) .*/\1/p')"
      elif [[ $typed == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '^ {2,6}-[^ ]*( --[^ ]*)?' |
          grep -o -- '--[a-z][a-z0-9-]*')
      elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == calibrate ]]; then
        words='dark flat defects'
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -o default -F _cugrab cugrab
