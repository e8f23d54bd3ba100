const FORMATS = { gpugauge: "gpugauge log", mangohud: "MangoHud log", presentmon: "PresentMon log" };
const LIMIT_BY_NAME = { cpu: LIMITS[1], gpu: LIMITS[2], wait: LIMITS[3] };

const metricTitle = (run, name) =>
  [el("span", { title: name }, labelOf(run, name)), el("span.note", {}, withUnit("", seriesOf(run, name).unit))];

function runsHeading(runs) {
  const [run] = runs, { device, system, api, started } = run.description;
  if (runs.length > 1)
    return heading("COMPARISON", [...new Set(runs.map((one) => one.program || one.name))].join(", "),
      [`${runs.length} runs`, device?.name, ...new Set(runs.map((one) => one.translator))]);
  return heading("REPORT", run.program || run.name, [
    `${fixed(run.frames, 0)} ${run.sampled ? "samples" : "frames"} in ${fixed(run.duration_s, 1)} s`,
    device?.name ?? system?.gpu, [run.translator, api].filter(Boolean).join(" on "), started, `${run.name} (${FORMATS[run.format]})`]);
}

function notices({ runs, budgets }) {
  const values = (budget) =>
    Object.entries(budget.values).map(([name, value]) => `${name} is ${value === null ? "unknown" : formatRounded(value)}`);
  return [
    budgets.map((budget) => notice(budget.outcome, `Budget ${budget.outcome}`,
      [`${budget.run}: fail if ${budget.fail_if}`, ...values(budget),
        ...budget.within_noise.map((name) => `the change in ${name} is within noise`)].join("; "))),
    runs.map((run) => run.warnings.map((warning) => notice("unknown", run.name, warning))),
    runs.map((run) => run.notes.map((note) => notice("soft", run.name, note))),
  ];
}

function tiles(run) {
  const limits = [["GPU-limited", run.gpu_limited_pct], ["CPU-limited", run.cpu_limited_pct], ["Waiting", run.waiting_pct]]
    .filter(([, share]) => share !== null);
  limits.push(["Limit unknown", Math.max(0, limits.reduce((remaining, [, share]) => remaining - share, 100))]);
  limits.sort((a, b) => b[1] - a[1]);
  const reasons = Object.entries(run.throttled_by_s ?? {}).map(([reason, seconds]) => `${reason} ${fixed(seconds, 1)} s`);
  return el("div.tiles", {},
    tile("Average", fixed(run.avg_fps, 1), "FPS", `${fixed(run.avg_ms, 2)} ms a frame`),
    tile("1% low", fixed(run.low_1pct_fps, 1), "FPS", "over the slowest 1%"),
    tile("0.1% low", fixed(run.low_0_1pct_fps, 1), "FPS", `slowest ${fixed(run.max_ms, 1)} ms`),
    run.stutters !== null && tile("Stutters", fixed(run.stutters, 0), "", `${fixed(run.stutter_time_pct, 1)}% of the time`),
    limits.length > 1 && tile(limits[0][0], fixed(limits[0][1], 0), "%", `${limits[1][0]} ${fixed(limits[1][1], 0)}%`),
    run.throttled_s !== null && tile("Throttled", fixed(run.throttled_pct, 0), "%", reasons.join(", ") || "never"),
    run.avg_power_w !== null &&
      tile("GPU energy", fixed(run.energy_per_frame_j, 2), "J a frame", `at ${fixed(run.avg_power_w, 0)} W`));
}

function changeText(change, unit, decimals) {
  if (!change?.verdict) return null;
  const [size, suffix] = unit === "%" ? [change.difference, " points"] : [change.percent, "%"];
  const amount = size === null ? "" : `${size > 0 ? "+" : ""}${fixed(size, 1)}${suffix} `;
  const style = ["better", "worse"].includes(change.verdict) ? change.verdict : "soft";
  return el(`span.${style}`, { title: change.noise === null ? "" : `noise ±${fixed(change.noise, decimals)}` },
    amount, change.verdict);
}

function comparisonCard({ runs, figures }) {
  const perRun = (value, change) => runs.flatMap((run) => (run.baseline ? [value(run)] : [value(run), change(run)]));
  const shown = figures.filter(({ name }) => isCompared(runs, name) && runs.some((run) => run[name] !== null));
  const rows = shown.map(({ name, label, unit, decimals }) =>
    [[label, " ", el("span.note", {}, unit)],
      ...perRun((run) => fixed(run[name], decimals), (run) => changeText(run.changes[name], unit, decimals))]);
  const node = table(["", ...perRun((run) => `#${run.name}${run.baseline ? " (baseline)" : ""}`, () => "Change")], rows);
  node.querySelectorAll("th.number").forEach((header, index) => fill(header, key(seriesColour(index), header.textContent)));
  return card("Side by side", null, node, el("p.note", {},
    "A low is the slowest frames divided by their time. Noise is how far the difference moves when any tenth of the runs is left out."));
}

function meansCard(runs) {
  const names = [...new Set(runs.flatMap((run) => Object.keys(run.metrics)))];
  const rows = names.filter((name) => isCompared(runs, name)).map((name) =>
    [metricTitle(runs.find((run) => seriesOf(run, name)), name), ...runs.map((run) => formatRounded(run.metrics[name]?.mean))]);
  return rows.length > 0 && card("Means", null, table(["", ...runs.map((run) => `#${run.name}`)], rows));
}

function lowsCard(run) {
  const percentiles = [["Median", "p50_ms"], ["90%", "p90_ms"], ["95%", "p95_ms"], ["99%", "p99_ms"],
    ["99.9%", "p99_9_ms"], ["Slowest", "max_ms"]];
  return card("Percentiles and lows", null,
    table(["", ...percentiles.map(([label]) => `#${label}`)],
      [["Frame time, ms", ...percentiles.map(([, name]) => fixed(run[name], 2))]]),
    table(["Rule of", "FPS of", "#1% low", "#0.1% low"], Object.values(run.lows).map((low) =>
      [low.used_by, el("span.note", {}, low.meaning), fixed(low.low_1pct_fps, 1), fixed(low.low_0_1pct_fps, 1)])));
}

function threadsCard({ cpu_threads: threads }) {
  const rows = threads.map(({ name, frames, share_pct }) => [name, fixed(frames, 0), `${fixed(share_pct, 1)}%`]);
  return rows.length > 0 && card("Busiest threads", el("span.note", {}, "In the CPU-limited frames"),
    table(["Thread", "#Frames", "#Share"], rows));
}

function worstCard(run, timeline) {
  const outlierTag = ({ metric, value, usual }) => el("span.tag", { title: metric },
    `${labelOf(run, metric)} `, el("b", {}, withUnit(formatRounded(value), seriesOf(run, metric).unit)),
    el("span.soft", {}, ` usually ${formatRounded(usual)}`));
  const limit = ({ limit: word, cpu_thread: thread }) => (word ? [key(LIMIT_BY_NAME[word][1], LIMIT_BY_NAME[word][0]),
    word === "cpu" && thread && el("span.note", {}, ` ${thread}`)] : "–");
  const node = table(["#Frame", "#At s", "#ms", "Limit", "Unusual in it"], run.worst_frames.map((frame) =>
    [String(frame.frame), fixed(frame.time_s, 2), fixed(frame.frame_ms, 2), limit(frame), frame.unusual.map(outlierTag)]));
  node.querySelectorAll("tbody tr").forEach((row, index) => onActivate(row, () => {
    const frame = run.worst_frames[index], margin = (frame.frame_ms + 30 * run.p50_ms) / 1000;
    timeline.span.go(frame.time_s - frame.frame_ms / 1000 - margin, frame.time_s + margin);
    timeline.node.scrollIntoView({ behavior: "smooth" });
  }));
  node.classList.add("worst");
  return card("Slowest frames", el("span.note", {}, "Choose one to see it on the timeline"), node);
}

function metricsCard(run) {
  const methodText = (name, { method, rows }) => {
    const seconds = run.description.columns?.[name]?.window_s;
    return [method === "held" && seconds ? `held for ${seconds} s` : method,
      rows < 0.9 * run.frames && `in ${fixed(rows, 0)} rows`].filter(Boolean).join(", ");
  };
  const rows = Object.entries(run.metrics).map(([name, metric]) => [metricTitle(run, name),
    formatRounded(metric.min), formatRounded(metric.mean), formatRounded(metric.max), el("span.note", {}, methodText(name, metric))]);
  return rows.length > 0 && card("Metrics", null, table(["", "#Min", "#Mean", "#Max", "Obtained"], rows));
}

function unavailableCard(run) {
  const byCause = new Map();
  for (const [name, { reason, fix }] of Object.entries(run.unavailable)) {
    const cause = JSON.stringify([reason ?? "empty in every row", fix]);
    byCause.set(cause, [...(byCause.get(cause) ?? []), name]);
  }
  const rows = [...byCause].map(([cause, names]) => {
    const [reason, fix] = JSON.parse(cause);
    return [names.map((name) => el("span.tag", {}, name)), [reason, fix && el("p", {}, el("code", {}, fix))]];
  });
  return rows.length > 0 && card("Unavailable", null, table(["Metrics", "Why"], rows));
}

function details(run, timeline) {
  const { system, device, gpu, cost, dropped, vulkan_layers: layers } = run.description;
  const sources = Array.isArray(cost?.sources) ? cost.sources : [];
  const costs = { ...cost, sources: Object.fromEntries(sources.map((source) =>
    [source.name, `${formatRounded(source.mean_us)} µs a read, every ${formatRounded(source.period_ms)} ms`])), dropped };
  return [worstCard(run, timeline), columns(
    stack(threadsCard(run), metricsCard(run), unavailableCard(run), factsCard("Cost of measuring", costs)),
    stack(factsCard("System", { ...system, device, translator: run.translator,
      "Vulkan layers": Array.isArray(layers) && layers.length ? layers.join(", ") : null }), factsCard("GPU", gpu)))];
}

function showRuns(report, main) {
  const { runs } = report, timeline = timelineCard(runs);
  if (runs.length === 1)
    return fill(main, runsHeading(runs), notices(report), tiles(runs[0]), timeline.node,
      columns(histogramCard(runs), lowsCard(runs[0])), details(runs[0], timeline));

  const chosen = el("div.stack");
  const choose = (index) => {
    tabs.forEach((tab, other) => (tab.ariaPressed = String(other === index)));
    fill(chosen, tiles(runs[index]), lowsCard(runs[index]), details(runs[index], timeline));
  };
  const tabs = runs.map((run, index) => el("button", { onclick: () => choose(index) }, key(seriesColour(index), run.name)));
  choose(runs.length - 1);
  const sideBySide = [comparisonCard(report), stack(histogramCard(runs), meansCard(runs))];
  fill(main, runsHeading(runs), notices(report), timeline.node, runs.length > 2 ? sideBySide : columns(sideBySide),
    el("div.buttons", {}, tabs), chosen);
}
