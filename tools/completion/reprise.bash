# shellcheck shell=bash
# Completion for bash. `reprise complete` knows the commands, flags and recordings.

_reprise() {
    local words=() word found i
    # Bash breaks a word at each colon and equals sign, and replaces only its last piece.
    for ((i = 1; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if ((i > 1)) && [[ $word == [:=] || ${COMP_WORDS[i - 1]} == [:=] ]]; then
            words[-1]+=$word
        else
            words+=("$word")
        fi
    done
    words=("${words[@]//\\/}")
    local kept=${words[-1]%"${2//\\/}"}
    COMPREPLY=()
    while IFS= read -r found; do
        printf -v found %q "${found#"$kept"}"
        COMPREPLY+=("$found")
    done < <("${1/#\~/$HOME}" complete -- "${words[@]/#\~/$HOME}" 2>/dev/null)
    if [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt -o nospace 2>/dev/null
    fi
}

complete -o default -F _reprise reprise
