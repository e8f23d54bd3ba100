# shellcheck shell=bash
# Bash completion. Commands and options come from the tool's own help.
_gpugauge() {
    local tool=$1 word=$2 choices='' i
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [ "${COMP_WORDS[i]}" = -- ]; then
            # The rest is the game's command line.
            ((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
            return
        fi
    done
    if ((COMP_CWORD == 1)); then
        choices=$("$tool" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\).*/\1/p')
    elif [[ $word = -* ]]; then
        choices=$("$tool" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}
complete -o default -F _gpugauge gpugauge
