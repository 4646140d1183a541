# Commands, options and their choices come from vidweir's own help.
_vidweir() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command='' each choices=''
    for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $each == -* ]] || command=${command:-$each}
    done
    if [[ $word == -* ]]; then
        choices=$("$1" ${command:+"$command"} --help 2>/dev/null | sed -nE 's/^  (-.,)?(--[a-z-]+).*/\2/p')
    elif [[ -z $command ]]; then
        choices=$("$1" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
    elif [[ $before == --filters || $before == filters ]]; then
        choices=$("$1" filters | sed -nE 's/^([a-z_]+).*/\1/p')
    elif [[ $before =~ ^--[a-z-]+$ ]]; then
        choices=$("$1" "$command" --help 2>/dev/null | sed -nE "s/^  $before ([a-z0-9]+(\|[a-z0-9]+)+).*/\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _vidweir vidweir
