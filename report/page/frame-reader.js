// Reads the timeline (see makeSpan). A reading's `points` holds one point of each run, or null
// outside the run, and every lane gives its value for that same point. The keys step through the
// `lead` track.
function frameReader(span, tracks) {
  const readingOf = (lead, point) => {
    if (point === null || point < 0 || point >= lead.length) return null;
    // The middle of the visible part, so that a long frame at the edge does not move the view.
    const [from, to] = [Math.max(lead.begin(point), span.from), Math.min(lead.end(point), span.to)];
    const time = from <= to ? (from + to) / 2 : (lead.begin(point) + lead.end(point)) / 2;
    return { time, lead, points: new Map(tracks.map((track) => [track.run, track === lead ? point : highestPoint(track, time, time)])) };
  };
  const slowestOf = (points) => tracks.filter((track) => points.get(track.run) !== null).reduce((best, track) =>
    (best && (best.high[points.get(best.run)] ?? 0) >= (track.high[points.get(track.run)] ?? 0) ? best : track), null);
  const highestPoints = (...range) => new Map(tracks.map((track) => [track.run, highestPoint(track, ...range)]));

  const at = (time, tolerance) => {
    const points = highestPoints(time - tolerance, time + tolerance, time), lead = slowestOf(points);
    const point = points.get(lead?.run);
    return { time: lead ? clamp(time, lead.begin(point), lead.end(point)) : time, points, lead };
  };
  const slowest = () => {
    const points = highestPoints(span.from, span.to), lead = slowestOf(points);
    return lead && readingOf(lead, points.get(lead.run));
  };
  const leadOf = (kept) => kept?.lead ?? tracks.findLast((track) => highestPoint(track, span.from, span.to) !== null) ?? tracks[0];
  const edge = (kept, time) => readingOf(leadOf(kept), Math.min(leadOf(kept).find(time), leadOf(kept).length - 1));
  const step = (by) => (kept) =>
    (kept?.lead ? readingOf(kept.lead, kept.points.get(kept.lead.run) + by) : edge(null, by > 0 ? span.from : span.to));
  // To the slowest frame of the next twentieth of the view.
  const leap = (by) => (kept) => {
    const next = step(by)(kept);
    if (!next) return null;
    const far = next.time + (by * (span.to - span.from)) / 20;
    return readingOf(next.lead, highestPoint(next.lead, Math.min(next.time, far), Math.max(next.time, far), far));
  };
  const changeRun = (by) => (kept) => {
    if (!kept?.lead) return step(1)(null);
    const present = tracks.filter((track) => kept.points.get(track.run) !== null);
    return { ...kept, lead: present.at((present.indexOf(kept.lead) + by) % present.length) };
  };

  const describe = (track, point) => {
    const { run } = track;
    if (point === null) return [el("span.soft", {}, "Outside the run")];
    const name = Object.keys(run.plots.series).find((one) => one !== "frame_ms");
    const column = name === undefined ? track : makeTrack(run, name), index = column.indexOf(point);
    const value = track.high[point] === null ? (gapAt(run, point) ?? GAPS.untimed).reason : `${rangeAt(track, point)} ms`;
    return [el("span", {}, el("b", {}, nameRows(run, point, point)), `: ${value}`,
      tracks.length === 1 && el("span.soft", {}, ` at ${fixed(track.end(point), 3)} s`)),
    column.first(index) < column.last(index) &&
      el("span.note", {}, `Other values: ${nameRows(run, column.first(index), column.last(index)).toLowerCase()}`)];
  };
  const bar = el(tracks.length > 1 ? "div.reading.legend" : "div.reading.sticky", { role: "status" });
  bar.classList.toggle("grouped", tracks.some(({ run }) => run.plots.column_ends));
  const show = (reading) => fill(bar, tracks.map((track) => el(reading?.lead === track ? "div.lead" : "div", {},
    tracks.length > 1 && el("span.name", { title: track.run.name }, runKey(track.run, track.run.shortName)),
    el("div.place", {}, reading ? describe(track, reading.points.get(track.run))
      : el("span.soft", {}, tracks.length > 1 ? track.run.baseline && "baseline" : "Point at the plots to read a frame")))),
  tracks.some(({ run }) => hasStutters(run)) &&
    el("div.why", {}, reading?.lead && describeStutter(reading.lead.run, reading.points.get(reading.lead.run))));

  return {
    node: bar, at, show, readingOf,
    moves: [
      { key: "ArrowLeft", label: "‹", title: "Previous frame", to: step(-1) },
      { key: "ArrowRight", label: "›", title: "Next frame", to: step(1) },
      { key: "s", label: "Slowest", title: "Slowest frame in view", to: slowest },
      { key: "PageUp", to: leap(-1) }, { key: "PageDown", to: leap(1) },
      { key: "Home", to: (kept) => edge(kept, span.from) }, { key: "End", to: (kept) => edge(kept, span.to) },
      ...(tracks.length > 1 ? [{ key: "ArrowUp", to: changeRun(-1) }, { key: "ArrowDown", to: changeRun(1) }] : []),
    ],
    help: `← → step by frame, Page Up and Down by more, S goes to the slowest${tracks.length > 1 ? ", ↑ ↓ choose the run" : ""}`,
  };
}
