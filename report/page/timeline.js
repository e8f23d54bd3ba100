// In the order of enum gg_limit.
const LIMITS = [["unknown", "--card"], ["CPU", "--cpu"], ["GPU", "--gpu"], ["waiting", "--wait"]];
const BUSY_TIMES = [["gpu_busy_ms", "--gpu", "GPU"], ["cpu_busy_ms", "--cpu", "CPU"]];
const METRIC_ORDER = ["gpu_busy_ms", "cpu_busy_ms", "throttle_reasons", "gpu_load_pct", "gpu_clock_mhz",
  "gpu_power_w", "gpu_temp_c", "vram_used_mib", "cpu_load_pct"];
const MAX_INITIAL_LANES = 6;

const seriesOf = (run, name) => (Object.hasOwn(run.plots.series, name) ? run.plots.series[name] : null);
const labelOf = (run, name) => seriesOf(run, name)?.label || name;
const isCompared = (runs, name) => !runs.some((run) => run.not_compared.includes(name));

function tracksOf(runs, name, wanted = () => true) {
  return runs.flatMap((run, index) => {
    const series = seriesOf(run, name);
    if (!series || !wanted(series)) return [];
    const label = runs.length > 1 ? run.name : withUnit("", series.unit ?? "ms").trim();
    return { ...makeTrack(run, series, seriesColour(index), label), words: series.words };
  });
}

function limitLanes(span, runs) {
  return runs.flatMap((run, index) => {
    if ((run.gpu_limited_pct ?? run.cpu_limited_pct ?? run.waiting_pct) === null) return [];
    const series = { stride: run.plots.series.frame_ms.stride, high: run.plots.limit };
    const track = makeTrack(run, series, seriesColour(index), runs.length > 1);
    return stateLane(span, "Limited by", track, LIMITS.map(([, colour]) => colour), (limit) => limit,
      (limit) => LIMITS[limit][0]);
  });
}

// Each choice is a button that shows or hides the lanes of one metric.
function metricChoices(span, runs) {
  const rank = (name) => (METRIC_ORDER.includes(name) ? METRIC_ORDER.indexOf(name) : METRIC_ORDER.length);
  const names = new Set(runs.flatMap((run) => Object.keys(run.plots.series)).sort((a, b) => rank(a) - rank(b)));
  names.delete("frame_ms");
  names.forEach((name) => isCompared(runs, name) || names.delete(name));
  const choices = [];
  if (runs.length === 1 && BUSY_TIMES.every(([name]) => names.has(name))) {
    const tracks = BUSY_TIMES.map(([name, colour, label]) =>
      names.delete(name) && makeTrack(runs[0], seriesOf(runs[0], name), colour, `${label} ms`));
    choices.push({ label: "Busy time", varies: true, lanes: [valueLane(span, "Busy time", "ms", tracks, 96)] });
  }
  for (const name of names) {
    const { label, unit } = seriesOf(runs.find((run) => seriesOf(run, name)), name);
    const numbers = tracksOf(runs, name, (series) => !series.words);
    const masks = tracksOf(runs, name, (series) => series.words);
    const lanes = masks.map((track) => stateLane(span, label, { ...track, label: runs.length > 1 }, ["--grid", "--bad"],
      (mask) => Number(mask > 0), (mask) => track.words.filter((_, bit) => (mask >> bit) & 1).join("+") || "none"));
    if (numbers.length) lanes.push(valueLane(span, label, unit, numbers, Math.max(64, 30 + 17 * numbers.length)));
    const varies = masks.length > 0 || runs.some((run) => run.metrics[name]?.min !== run.metrics[name]?.max);
    choices.push({ label, varies, lanes });
  }
  return choices;
}

function timelineCard(runs) {
  const frameTracks = tracksOf(runs, "frame_ms");
  const first = Math.min(...frameTracks.map((track) => track.begin(0)));
  const last = Math.max(first + 1e-3, ...runs.map((run) => run.plots.end_s.at(-1)));
  const span = makeSpan(first, last, Math.max((5 * runs[0].p50_ms) / 1000, 1e-4), "s");

  const frames = valueLane(span, "Frame time", "ms", frameTracks, 220);
  frames.logarithmic = runs.some((run) => run.max_ms > 8 * run.p50_ms);
  const scale = toggle("Log scale", frames.logarithmic, (pressed) => {
    frames.logarithmic = pressed;
    frames.canvas.repaint();
  });

  const choices = metricChoices(span, runs), limits = limitLanes(span, runs);
  const initiallyShown = choices.filter((choice) => choice.varies).slice(0, MAX_INITIAL_LANES);
  const buttons = choices.map((choice) => {
    const show = (pressed) => choice.lanes.forEach((lane) => (lane.node.hidden = !pressed));
    show(initiallyShown.includes(choice));
    return toggle(choice.label, initiallyShown.includes(choice), show);
  });

  const plots = span.mount([frames, ...limits, ...choices.flatMap((choice) => choice.lanes)], (time) => {
    const index = runs.length === 1 ? indexNear(frameTracks[0], span, time) : null;
    return `${fixed(time, 3)} s${index === null ? "" : `, frame ${runs[0].plots.frame[index]}`}`;
  });
  const stride = Math.max(...runs.flatMap((run) => Object.values(run.plots.series).map((series) => series.stride)));
  const node = card("Timeline",
    [limits.length > 0 && LIMITS.slice(1).map(([name, colour]) => el("span.note", {}, key(colour, name))),
      span.hint, scale, span.buttons],
    plots, el("div.buttons", {}, buttons),
    stride > 1 && el("p.note", {}, `A point stands for up to ${stride} frames, and shows their lowest and highest value.`));
  return { node, span };
}
