// The tiles and tables of one run.
const metricTitle = (run, name) =>
  [el("span", { title: name }, labelOf(run, name)), el("span.note", {}, withUnit("", seriesOf(run, name)?.unit))];

const whyUnknown = (run, name) => memberOf(run.unknown, name) ?? "the log lacks what this figure needs";
const figureOf = (run, name, decimals) => (run[name] == null ? missing(whyUnknown(run, name)) : fixed(run[name], decimals));

function tiles(run) {
  const limits = [["GPU-limited", run.gpu_limited_pct], ["CPU-limited", run.cpu_limited_pct], ["Waiting", run.waiting_pct]]
    .filter(([, share]) => share !== null);
  const rest = limits.reduce((remaining, [, share]) => remaining - share, 100);
  limits.push(["Limit unknown", rest > 1e-9 ? rest : 0]);
  limits.sort((a, b) => b[1] - a[1]);
  const reasons = Object.entries(run.throttled_by_s ?? {}).map(([reason, seconds]) => `${reason} ${fixed(seconds, 1)} s`);
  const figureTile = (label, name, decimals, unit, note) =>
    (run[name] === null ? unknownTile(label, whyUnknown(run, name)) : tile(label, fixed(run[name], decimals), unit, note));
  const ifKnown = (name, decimals, text) => run[name] !== null && text(fixed(run[name], decimals));
  return el("div.tiles", {},
    figureTile("Average", "avg_fps", 1, "FPS", ifKnown("avg_ms", 2, (ms) => `${ms} ms a frame`)),
    figureTile("1% low", "low_1pct_fps", 1, "FPS", "over the slowest 1%"),
    figureTile("0.1% low", "low_0_1pct_fps", 1, "FPS", ifKnown("max_ms", 1, (ms) => `slowest ${ms} ms`)),
    figureTile("Stutters", "stutters", 0, "", `${formatShare(run.stutter_time_pct, 1)}% of the time`),
    run.dropped_frames !== null && tile("Dropped", fixed(run.dropped_frames, 0), "", `${formatShare(run.dropped_pct, 1)}% of the frames`),
    limits.length > 1 && tile(limits[0][0], formatShare(limits[0][1], 0), "%", `${limits[1][0]} ${formatShare(limits[1][1], 0)}%`),
    run.throttled_s !== null && tile("Throttled", formatShare(run.throttled_pct, 0), "%", reasons.join(", ") || "never"),
    run.avg_power_w !== null && figureTile("GPU energy", "energy_per_frame_j", 2, "J a frame", `at ${fixed(run.avg_power_w, 0)} W`));
}

function lowsCard(run) {
  const percentiles = [["Median", "p50_ms"], ["90%", "p90_ms"], ["95%", "p95_ms"], ["99%", "p99_ms"],
    ["99.9%", "p99_9_ms"], ["Slowest", "max_ms"]];
  return card("Percentiles and lows", null,
    table(["", ...percentiles.map(([label]) => `#${label}`)],
      [["Frame time, ms", ...percentiles.map(([, name]) => figureOf(run, name, 2))]]),
    table(["Rule of a low, in FPS", "#1% low", "#0.1% low"], Object.values(run.lows).map((low) =>
      [[low.used_by, el("span.line.note", {}, ` ${low.meaning}`)],
        ...["low_1pct_fps", "low_0_1pct_fps"].map((name) => (low[name] === null ? missing(whyUnknown(run, name)) : fixed(low[name], 1)))])));
}

function displayCard(run) {
  const times = [["Displayed time", "avg_displayed_ms", "displayed_ms"], ["Display latency", "avg_display_latency_ms", "display_latency_ms"],
    ["Animation error, absolute", "avg_animation_error_ms", "animation_error_ms"]].filter(([, figure]) => run[figure] !== null);
  const rows = times.map(([label, figure, column]) => [label, fixed(run[figure], 2), fixed(run.metrics[column].max, 2)]);
  return rows.length > 0 && card("On the display", null, table(["", "#Mean ms", "#Max ms"], rows));
}

function threadsCard({ cpu_threads: threads }) {
  const rows = threads.map(({ name, frames, share_pct }) => [name, fixed(frames, 0), `${formatShare(share_pct, 1)}%`]);
  return rows.length > 0 && card("Busiest threads", el("span.note", {}, "In the CPU-limited frames"),
    table(["Thread", "#Frames", "#Share"], rows));
}

function worstCard(run, timeline) {
  const outlierTag = ({ metric, value, usual }) => el("span.tag", { title: metric },
    `${labelOf(run, metric)} `, el("b", {}, withUnit(formatRounded(value), seriesOf(run, metric)?.unit)),
    el("span.soft", {}, ` usually ${formatRounded(usual)}`));
  const limit = ({ limit: word, cpu_thread: thread }) => (word
    ? [key(LIMITS[word].colour, LIMITS[word].label), word === "cpu" && thread && el("span.note", {}, ` ${thread}`)]
    : missing("the log gives no limit for it"));
  const why = ({ cause, evidence, unusual }) =>
    [cause && el("span.line", {}, causeKey(cause), " ", evidenceText(evidence)), unusual.map(outlierTag)];
  const whyTitle = run.worst_frames.some(({ cause }) => cause) ? "Cause, or what was unusual" : "Unusual in it";
  const node = table([`#${rowNoun(run)}`, "#At s", "#ms", "Limit", whyTitle], run.worst_frames.map((frame) =>
    [String(frame.frame), fixed(frame.time_s, 2), frame.frame_ms === null ? missing(GAPS.stalled.reason) : fixed(frame.frame_ms, 2),
      limit(frame), why(frame)]));
  node.querySelectorAll("tbody tr").forEach((row, index) => onChoose(row, () => timeline.reveal(run, run.plots.worst_points[index])));
  node.classList.add("worst");
  return card("Slowest frames", el("span.note", {}, "Choose one to see it on the timeline"), node);
}

function metricsCard(run) {
  const methodText = (name, { method, rows }) => {
    const seconds = run.description.columns?.[name]?.window_s;
    return [method === "held" && seconds ? `held for ${seconds} s` : method,
      seriesOf(run, name)?.signed && "absolute", rows < 0.9 * run.frames && `in ${fixed(rows, 0)} rows`].filter(Boolean).join(", ");
  };
  const rows = Object.entries(run.metrics).map(([name, metric]) => [metricTitle(run, name),
    formatRounded(metric.min), formatRounded(metric.mean), formatRounded(metric.max), el("span.note", {}, methodText(name, metric))]);
  const node = table(["", "#Min", "#Mean", "#Max", "Obtained"], rows);
  node.classList.add("metrics");
  return rows.length > 0 && card("Metrics", null, node);
}

// The figures and columns that have no value, grouped by their reason.
function unavailableCard(run, figures) {
  const byCause = new Map();
  const add = (name, reason, fix) => {
    const cause = JSON.stringify([reason, fix]);
    byCause.set(cause, [...(byCause.get(cause) ?? []), name]);
  };
  for (const { name, label } of figures) if (run[name] === null) add(label, whyUnknown(run, name), null);
  for (const [name, { reason, fix }] of Object.entries(run.unavailable)) add(name, reason ?? "empty in every row", fix);
  const rows = [...byCause].map(([cause, names]) => {
    const [reason, fix] = JSON.parse(cause);
    return [names.map((name) => el("span.tag", {}, name)), [reason, fix && el("p", {}, el("code", {}, fix))]];
  });
  return rows.length > 0 && card("Unavailable", null, table(["What", "Why"], rows));
}

function details(run, figures, timeline) {
  const { system, device, gpu, cost, dropped, vulkan_layers: layers } = run.description;
  const sources = Array.isArray(cost?.sources) ? cost.sources : [];
  const costs = { ...cost, sources: Object.fromEntries(sources.map((source) =>
    [source.name, source.mean_us == null ? "no read was timed"
      : `${formatRounded(source.mean_us)} µs a read, every ${formatRounded(source.period_ms)} ms`])), dropped };
  const outcomes = [causesCard(run), displayCard(run)].filter(Boolean);
  return [worstCard(run, timeline), outcomes.length > 0 && columns(outcomes), columns(
    stack(threadsCard(run), metricsCard(run), unavailableCard(run, figures), factsCard("Cost of measuring", costs)),
    stack(factsCard("System", { ...system, device, translator: run.translator,
      "Vulkan layers": Array.isArray(layers) && layers.length ? layers.join(", ") : null }), factsCard("GPU", gpu)))];
}
