# usage: awk -f table.awk api=NAME SCORES...
# Turns the rows of score.awk into a Markdown table and a list of what was not right.
BEGIN { FS = "," }

FNR == 1 {
    columns[++column_count] = api
    columns[++column_count] = api ", decoy"
    next
}

function tally(row, column, verdict) {
    counts[row, column, verdict]++
    counts[row, "All", verdict]++
}

{
    if (!($1 in known)) {
        known[$1]
        # An insertion sort, because POSIX awk has no other.
        for (i = ++plant_count; i > 1 && plants[i - 1] > $1; i--)
            plants[i] = plants[i - 1]
        plants[i] = $1
    }
    # Blaming another thread is wrong, though the cause has the right name.
    verdict = $5 == "thread" ? "wrong" : $5
    column = $2 == "none" ? api : api ", decoy"
    tally($1, column, verdict)
    tally("All", column, verdict)

    stall = sprintf("- %s, `%s`, decoy `%s`, %d ms planted", api, $1, $2, $4)
    evidence = $0
    for (i = 1; i <= 8; i++)
        sub(/^[^,]*,/, "", evidence)
    if (verdict == "no-disk")
        unscored = unscored stall ": the file system cannot evict files\n"
    else if (verdict == "short" || verdict == "long")
        unscored = unscored sprintf("%s: frame %d is too %s, at %.0f ms\n", stall, $6, verdict, $7)
    else if (verdict != "right")
        misses = misses sprintf("%s: frame %d of %.0f ms has %s%s\n", stall, $6, $7,
            $8 == "" ? "no cause" : "`" $8 "`", evidence == "" ? "" : ": " evidence)
}

function scored(row, column) {
    return counts[row, column, "right"] + counts[row, column, "unknown"] + counts[row, column, "wrong"]
}

function print_row(row,    i) {
    printf "| %-15s |", row
    for (i = 1; i <= column_count; i++)
        printf " %-13s |", !scored(row, columns[i]) ? "" : sprintf("%d / %d / %d",
            counts[row, columns[i], "right"], counts[row, columns[i], "unknown"],
            counts[row, columns[i], "wrong"])
    print ""
}

function share(verdict) {
    return sprintf("%.1f%% %s", 100 * counts["All", "All", verdict] / scored("All", "All"), verdict)
}

END {
    columns[++column_count] = "All"
    printf "Right / unknown / wrong:\n\n| %-15s |", "Plant"
    for (i = 1; i <= column_count; i++) {
        printf " %-13s |", columns[i]
        rule = rule "--:|"
    }
    print "\n|---|" rule
    for (i = 1; i <= plant_count; i++)
        print_row(plants[i])
    print_row("All")
    if (scored("All", "All"))
        printf "\nOf %d stalls: %s, %s, %s.\n", scored("All", "All"), share("right"),
            share("unknown"), share("wrong")
    if (misses)
        printf "\nNot right:\n\n%s", misses
    if (unscored)
        printf "\nNot scored, because the plant failed:\n\n%s", unscored
    print ""
    exit !scored("All", "All")
}
