# Turns sorted lines of overlay, figure and value into a Markdown table.
{ values[$1, $2, ++counts[$1, $2]] = $3 }

function quantile(overlay, figure, share,    rank) {
    rank = share * counts[overlay, figure]
    return values[overlay, figure, rank > int(rank) ? int(rank) + 1 : rank]
}

function cell(overlay, figure, share, format, base) {
    return counts[overlay, figure] ? sprintf(format, quantile(overlay, figure, share) - base) : ""
}

function ratio(overlay, figure, share, base,    peer) {
    peer = quantile("mangohud", figure, share) - base
    return peer > 0 ? sprintf("%.2f", (quantile(overlay, figure, share) - base) / peer) : ""
}

# An "added" row has what each overlay adds to the bare figure; an "own" row is of gpugauge alone.
function row(label, figure, share, digits, kind,    base, format, plain) {
    if (!counts["ours", figure])
        return
    base = kind == "added" ? quantile("bare", figure, share) : 0
    plain = "%." digits "f"
    format = kind == "added" ? "%+." digits "f" : plain
    printf layout, label, kind == "own" ? "" : cell("bare", figure, share, plain, 0),
        kind == "own" ? "" : cell("mangohud", figure, share, format, base),
        kind == "own" ? "" : cell("mesa", figure, share, format, base),
        cell("ours", figure, share, format, base),
        kind == "added" ? ratio("ours", figure, share, base) : "",
        cell("no-hud", figure, share, format, base),
        kind == "added" ? ratio("no-hud", figure, share, base) : ""
}

function compare(label, figure, share, kind,    base, before, now) {
    if (!counts["other", figure])
        return
    base = kind == "added" ? quantile("bare", figure, share) : 0
    before = quantile("other", figure, share) - base
    now = quantile("ours", figure, share) - base
    printf "| %-39s | %11.2f | %10.2f | %5s |\n", label, before, now,
        (before > 0 ? sprintf("%.2f", now / before) : "")
}

END {
    layout = "| %-39s | %6s | %8s | %7s | %8s | %5s | %8s | %5s |\n"
    printf layout, title, "Bare", "MangoHud", "Mesa", "gpugauge", "Ratio", "--no-hud", "Ratio"
    print "|---|--:|--:|--:|--:|--:|--:|--:|"
    row("Render thread, median, us a frame", "thread_us", 0.5, 1, "added")
    row("Render thread, p99, us a frame", "thread_us", 0.99, 1, "added")
    row("CPU time of everything, us a frame", "all_us", 0.5, 0, "added")
    row("Time to the first frame, ms", "first_ms", 0.5, 1, "added")
    row("Longest frame of the next second, ms", "longest_ms", 0.5, 1, "added")
    row("Frames a second", "fps", 0.5, 0, "plain")
    row("Peak resident memory of vkcube, MiB", "game_mib", 0.5, 1, "added")
    row("gpugauge's process, % of a core", "parent_pct", 0.5, 2, "own")
    row("gpugauge's process, peak MiB", "monitor_mib", 0.5, 1, "own")
    row("Vulkan library, kB", "library_kb", 0.5, 0, "plain")
    row("Libraries that it needs", "libraries", 0.5, 0, "plain")
    print ""
    if (counts["other", "thread_us"]) {
        printf "| %-39s | Other build | This build | Ratio |\n|---|--:|--:|--:|\n", title
        compare("Added to the render thread, median, us", "thread_us", 0.5, "added")
        compare("Added to the render thread, p99, us", "thread_us", 0.99, "added")
        compare("gpugauge's process, % of a core", "parent_pct", 0.5, "own")
        print ""
    }
}
