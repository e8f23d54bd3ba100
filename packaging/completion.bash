# shellcheck shell=bash
# Bash completion. Commands, actions and options come from the tool's own help.
_gpugauge() {
    local tool=$1 word=$2 choices='' i
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [ "${COMP_WORDS[i]}" = -- ]; then
            # The rest is the game's command line.
            ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
            return
        fi
    done
    local path=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
    [[ ${path[*]:0:2} = "metrics "[a-z]* ]] && path=("${path[@]:0:2}") || path=("${path[@]:0:1}")
    if [[ $word = -* ]]; then
        choices=$("$tool" "${path[@]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')
    elif ((COMP_CWORD == 1)) || [[ $COMP_CWORD = 2 && ${path[0]} =~ ^(ctl|metrics)$ ]]; then
        choices=$("$tool" "${path[@]}" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\).*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}
complete -o default -F _gpugauge gpugauge
