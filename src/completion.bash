# shellcheck shell=bash
# The program answers from its own tables. Where it has no answer, bash offers files.
_burnish() {
    mapfile -t COMPREPLY < <(
        "${1/#\~\//$HOME/}" --complete "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null
    )
    # A chain may go on.
    if [[ ${COMP_LINE:0:COMP_POINT} =~ \ -vf\ +[^\ ]*$ && ${#COMPREPLY[@]} -gt 0 ]]; then
        compopt -o nospace
    fi
}
complete -o default -o bashdefault -F _burnish burnish
