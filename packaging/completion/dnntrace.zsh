#compdef dnntrace
# Completion for dnntrace. Verbs, options and their values are read from --help.

local program=${(Q)words[1]/#\~/$HOME} verb=$words[2] line name value choices text action
local -a match mbegin mend verbs specs

if ((CURRENT == 2)) || [[ $verb == help ]]; then
    for line in ${(f)"$($program --help 2>/dev/null)"}; do
        [[ $line == (#b)'  '([a-z]##)' '##([^\ ]*) ]] && verbs+=("$match[1]:$match[2]")
    done
    [[ $PREFIX == -* ]] && verbs=('--help:list the verbs' '--version:print the version')
    _describe verb verbs
    return
fi

specs=('--help[list the options]')
$program $verb --help 2>/dev/null | awk '
@OPTIONS_AWK@' | while IFS=: read -r name value choices text; do
    case $value in
    FILE | DIR | LIBRARY) action=_files ;;
    *) action=${choices:+($choices)} ;;
    esac
    [[ -n $value && $name == --* ]] && name+==
    specs+=("*${name}[${text//[][\\]/}]${value:+:${value}:${action:- }}")
done

shift words
((CURRENT--))
case $verb in
record | doctor) _arguments -S -A '-*' $specs '*::command:_normal' ;;
advise) _arguments $specs ;;
*) _arguments -S $specs '*:input:_files' ;;
esac
