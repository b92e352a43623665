#compdef reprise
# Completion for zsh. `reprise complete` knows the commands, flags and recordings.

local -a found=(${(f)"$(${~words[1]} complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#found )); then
    compadd -S '' -- ${(M)found:#*=}
    compadd -- ${found:#*=}
else
    _files
fi
