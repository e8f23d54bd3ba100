const LIMITS = { cpu: { label: "CPU", colour: "--cpu" }, gpu: { label: "GPU", colour: "--gpu" }, wait: { label: "waiting", colour: "--wait" } };
const BUSY_TIMES = [["gpu_busy_ms", LIMITS.gpu], ["cpu_busy_ms", LIMITS.cpu]];
const METRIC_ORDER = ["gpu_busy_ms", "cpu_busy_ms", "throttle_reasons", "gpu_load_pct", "gpu_clock_mhz",
  "gpu_power_w", "gpu_temp_c", "vram_used_mib", "cpu_load_pct"];
const KIND_ORDER = ["plain", "display", "ingredient"];
const MAX_INITIAL_LANES = 6;

const isCompared = (runs, name) => !runs.some((run) => run.not_compared.includes(name));
const kindOf = (runs, name) => runs.map((run) => seriesOf(run, name)?.kind).find(Boolean);
const tracksOf = (runs, name) => runs.filter((run) => seriesOf(run, name)).map((run) => makeTrack(run, name));
// Tall enough for a line of text for each track.
const laneHeight = (least, tracks) => Math.max(least, 30 + 17 * tracks.length);

function limitLanes(span, frameTracks) {
  return frameTracks.flatMap((track) => {
    const known = Object.entries(track.run.plots.limits).map(([name, counts]) => ({ ...LIMITS[name], weight: (point) => counts[point] }));
    if (!known.length) return [];
    const rest = (point) => known.reduce((rows, { weight }) => rows - weight(point), rowsAt(track.run, point));
    const states = [...known, { label: "unknown", weight: rest }];
    return stateLane(span, "Limited by", track, states, (point) => {
      const present = states.filter(({ weight }) => weight(point));
      if (rest(point) === rowsAt(track.run, point)) return null;
      return present.length === 1 ? present[0].label : present.map(({ label, weight }) => `${weight(point)} ${label}`).join(", ");
    });
  });
}

function maskLane(span, title, track) {
  const length = (index) => track.end(index) - track.begin(index);
  const states = [{ colour: "--grid", weight: (index) => (track.high[index] === 0 ? length(index) : 0) },
    { colour: "--bad", weight: (index) => (track.high[index] > 0 ? length(index) : 0) }];
  return stateLane(span, title, track, states, (index) =>
    (track.high[index] === null ? null : track.words.filter((_, bit) => (track.high[index] >> bit) & 1).join("+") || "none"));
}

// Each choice is a button that shows or hides the lanes of one metric.
function metricChoices(span, runs) {
  const rank = (name) => (METRIC_ORDER.includes(name) ? METRIC_ORDER.indexOf(name)
    : METRIC_ORDER.length + KIND_ORDER.indexOf(kindOf(runs, name)));
  const names = new Set(runs.flatMap((run) => Object.keys(run.plots.series)).sort((a, b) => rank(a) - rank(b)));
  names.delete("frame_ms");
  names.forEach((name) => isCompared(runs, name) || names.delete(name));
  const choices = [];
  if (runs.length === 1 && BUSY_TIMES.every(([name]) => names.has(name))) {
    const tracks = BUSY_TIMES.map(([name, { label, colour }]) =>
      names.delete(name) && { ...makeTrack(runs[0], name), colour, key: (text) => key(colour, `${label} ${text}`) });
    choices.push({ label: "Busy time", isTelling: true, lanes: [valueLane(span, "Busy time", "ms", tracks, 96)] });
  }
  for (const name of names) {
    const tracks = tracksOf(runs, name), { label, unit } = seriesOf(tracks[0].run, name);
    const numbers = tracks.filter((track) => !track.words), masks = tracks.filter((track) => track.words);
    const lanes = masks.map((track) => maskLane(span, label, track));
    if (numbers.length) lanes.push(valueLane(span, label, unit, numbers, laneHeight(64, numbers)));
    const varies = masks.length > 0 || runs.some((run) => run.metrics[name]?.min !== run.metrics[name]?.max);
    choices.push({ label, isTelling: varies && kindOf(runs, name) !== "ingredient", lanes });
  }
  return choices;
}

function timelineCard(runs) {
  const frameTracks = tracksOf(runs, "frame_ms");
  const first = Math.min(...frameTracks.map((track) => track.begin(0)));
  const last = Math.max(first + 1e-3, ...frameTracks.map((track) => track.end(track.length - 1)));
  const span = makeSpan(first, last, Math.max((5 * Math.min(...runs.map((run) => run.p50_ms))) / 1000, 1e-4), "s");

  const frames = valueLane(span, "Frame time", "ms", frameTracks, laneHeight(220, frameTracks));
  frames.logarithmic = runs.some((run) => run.max_ms > 8 * run.p50_ms);
  frames.showsCauses = runs.some(hasStutters);
  const scale = toggle("Log scale", frames.logarithmic, (pressed) => {
    frames.logarithmic = pressed;
    frames.canvas.repaint();
  });

  const choices = metricChoices(span, runs), limits = limitLanes(span, frameTracks);
  const initiallyShown = choices.filter((choice) => choice.isTelling).slice(0, MAX_INITIAL_LANES);
  const buttons = choices.map((choice) => {
    const show = (pressed) => choice.lanes.forEach((lane) => (lane.node.hidden = !pressed));
    show(initiallyShown.includes(choice));
    return toggle(choice.label, initiallyShown.includes(choice), show);
  });

  const reader = frameReader(span, frameTracks);
  const plots = span.mount([frames, ...limits, ...choices.flatMap((choice) => choice.lanes)], reader, "Timeline");
  const node = card("Timeline",
    [limits.length > 0 && Object.values(LIMITS).map(({ label, colour }) => el("span.note", {}, key(colour, label))), scale, span.buttons],
    causeLegend(runs), plots, el("div.buttons", {}, buttons), span.help,
    runs.some(({ plots }) => plots.points.rows || plots.column_ends) && el("p.note", {},
      "Away from the slowest frames, a point stands for several. It shows their lowest and highest value, and any throttling among them."));

  // Zooms to one point of a run, and reads it.
  const reveal = (run, point) => {
    const track = frameTracks[runs.indexOf(run)], length = track.end(point) - track.begin(point);
    const margin = run.sampled ? 10 * length : length + (30 * run.p50_ms) / 1000;
    span.go(track.begin(point) - margin, track.end(point) + margin);
    span.keep(reader.readingOf(track, point));
    plots.focus({ preventScroll: true });
    node.scrollIntoView();
  };
  return { node, reveal };
}
