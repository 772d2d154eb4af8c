# shellcheck shell=bash
# Completion for dnntrace. Verbs, options and their values are read from --help.

_dnntrace_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

_dnntrace_files() {
    compopt -o filenames
    _dnntrace_offer -f -- "$1"
}

_dnntrace_options() {
    "$1" "$2" --help 2>/dev/null | awk '
@OPTIONS_AWK@'
}

_dnntrace() {
    local program=${1/#\~/$HOME} word=$2 verb=${COMP_WORDS[1]} option value choices i
    if ((COMP_CWORD == 1)) || [[ $verb == help ]]; then
        _dnntrace_offer -W "--help --version $("$program" --help 2>/dev/null |
            sed -nE 's/^  ([a-z]+) .*/\1/p')" -- "$word"
        return
    fi

    local -A value_of=([--help]="") choices_of
    while IFS=: read -r option value choices _; do
        value_of[$option]=$value
        choices_of[$option]=$choices
    done < <(_dnntrace_options "$program" "$verb")

    # Bash makes three words of --format=json.
    local awaited="" command_at=0
    for ((i = 2; i < COMP_CWORD && !command_at; i++)); do
        option=${COMP_WORDS[i]}
        if [[ -n $awaited ]]; then
            [[ $option == = ]] || awaited=""
        elif [[ $option == -- ]]; then
            command_at=$((i + 1))
        elif [[ $option == -* ]]; then
            awaited=${value_of[$option]:+$option}
        elif [[ $verb == record ]]; then
            command_at=$i
        fi
    done

    if [[ -n $awaited ]]; then
        case ${value_of[$awaited]} in
        FILE | DIR | LIBRARY) _dnntrace_files "$word" ;;
        *) _dnntrace_offer -W "${choices_of[$awaited]}" -- "$word" ;;
        esac
    elif ((!command_at)) && [[ $word == -* || $verb == advise ]]; then
        _dnntrace_offer -W "${!value_of[*]}" -- "$word"
    elif [[ $verb != record && $verb != doctor ]]; then
        _dnntrace_files "$word"
    elif declare -F _command_offset >/dev/null; then
        _command_offset $((command_at ? command_at : COMP_CWORD))
    elif ((!command_at || command_at == COMP_CWORD)); then
        _dnntrace_offer -c -- "$word"
    else
        _dnntrace_files "$word"
    fi
}

complete -F _dnntrace dnntrace
