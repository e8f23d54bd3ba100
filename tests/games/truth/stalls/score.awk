# usage: awk -f score.awk TRUTH LOG
# Prints a CSV row for each planted stall, with the log's longest frame among the stall's frames.
#
#   right, wrong  the frame has the planted cause, or another
#   unknown       its cause is `unknown`, or it has none
#   thread        the cause is right, but the evidence does not name the planted thread
#   short, long   not scored: the stall was too short for a stutter, or far longer than planted
#   no-disk       not scored: the file system cannot evict files
BEGIN {
    PERIOD_MS = 1000 / 60
    LEAST_MS = 2.25 * PERIOD_MS
}

# Quoted cells keep their quotes.
function split_csv(line, cells,    count) {
    for (line = line ","; line != ""; line = substr(line, RLENGTH + 1)) {
        if (!match(line, /^"([^"]|"")*",/))
            match(line, /^[^,]*,/)
        cells[++count] = substr(line, 1, RLENGTH - 1)
    }
    return count
}

function cell(name) {
    if (!(name in column)) {
        print FILENAME " has no column " name >"/dev/stderr"
        failed = 1
        exit 1
    }
    return cells[column[name]]
}

function verdict(stall) {
    if (!frame[stall])
        return "no-disk"
    if (!(stall in found_frame)) # the log lacks the frames
        return "unknown"
    if (found_ms[stall] < LEAST_MS)
        return "short"
    if (found_ms[stall] > 2 * (asked_ms[stall] + PERIOD_MS))
        return "long"
    if (found_cause[stall] == "" || found_cause[stall] == "unknown")
        return "unknown"
    if (found_cause[stall] != cause[stall])
        return "wrong"
    return thread[stall] == "" || index(evidence[stall], thread[stall]) ? "right" : "thread"
}

{ count = split_csv($0, cells) }

FNR == 1 {
    split("", column)
    for (i = 1; i <= count; i++)
        column[cells[i]] = i
    next
}

FILENAME == ARGV[1] {
    stalls++
    plant[stalls] = cell("plant") "," cell("decoy")
    cause[stalls] = cell("cause")
    thread[stalls] = cell("thread")
    asked_ms[stalls] = cell("asked_ms")
    frame[stalls] = cell("frame") + 0
    for (i = frame[stalls]; i && i <= cell("last_frame") + 0; i++)
        stall_of[i] = stalls
    next
}

cell("frame") in stall_of {
    stall = stall_of[cell("frame")]
    if (cell("frame_ms") + 0 > found_ms[stall] + 0) {
        found_frame[stall] = cell("frame")
        found_ms[stall] = cell("frame_ms") + 0
        found_cause[stall] = cell("cause")
        evidence[stall] = cell("evidence")
    }
}

END {
    if (failed)
        exit 1
    OFS = ","
    print "plant,decoy,planted_cause,asked_ms,verdict,frame,frame_ms,cause,evidence"
    for (stall = 1; stall <= stalls; stall++) {
        result = verdict(stall)
        print plant[stall], cause[stall], asked_ms[stall], result, found_frame[stall],
            found_ms[stall], found_cause[stall], evidence[stall]
    }
}
