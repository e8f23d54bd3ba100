// A run's plots, as report/print/plots.c writes them. A point of the frame times is one row of the
// log or several. A point of any other column covers one or more of those.
const GAPS = {
  slowed: { word: "left out", reason: "slowed by gpugauge, so left out" },
  overridden: { word: "override", reason: "changed by an override, so left out" },
  stalled: { word: "no frame", reason: "no frame was drawn in this period" },
  untimed: { word: "not logged", reason: "the log has no frame time for it" },
};

const seriesOf = (run, name) => memberOf(run.plots.series, name);
const labelOf = (run, name) => seriesOf(run, name)?.label || name;
const rowNoun = (run) => (run.sampled ? "Sample" : "Frame");
const rowsAt = (run, point) => run.plots.points.rows?.[point] ?? 1;
const gapAt = (run, point) => GAPS[run.plots.points.gap[point]];

// "Frame 7" or "Frames 7–9", for the points from `first` to `last`.
function nameRows(run, first, last) {
  const { frame, last_frame: lastFrame } = run.plots.points;
  if (first === last && rowsAt(run, first) === 1) return `${rowNoun(run)} ${frame[first]}`;
  return `${rowNoun(run)}s ${frame[first]}–${lastFrame[last] ?? frame[last] + rowsAt(run, last) - 1}`;
}

// A track is one run's values of one column. Its point i lasts from begin(i) to end(i), and holds
// the frame times' points from first(i) to last(i); indexOf() goes the other way. Its `low` and
// `high` values differ only if the point covers several rows.
function makeTrack(run, name) {
  const { start_s: start, end_s: ends } = run.plots.points, { high, low = high, words } = seriesOf(run, name);
  const lasts = name === "frame_ms" ? null : run.plots.column_ends;
  const last = (index) => (lasts ? lasts[index] : index), end = (index) => ends[last(index)];
  return {
    run, high, low, words, last, end, length: high.length, colour: run.colour,
    key: (text) => runKey(run, text),
    first: (index) => (index ? last(index - 1) + 1 : 0),
    begin: (index) => (index ? end(index - 1) : start),
    // The first point that ends at or after `time`.
    find: (time) => firstIndex(high.length, (index) => end(index) >= time),
    indexOf: (point) => firstIndex(high.length, (index) => last(index) >= point),
  };
}

const rangeAt = (track, index) => distinct([track.low[index], track.high[index]].map(formatRounded)).join("–");

// The highest point between two times, and among equals the one at `preferred`. Null if the track
// has no point there.
function highestPoint(track, from, to, preferred = from) {
  if (to < track.begin(0) || from > track.end(track.length - 1)) return null;
  let best = Math.min(track.find(preferred), track.length - 1);
  for (let index = track.find(from); index < track.length && track.begin(index) <= to; index++)
    if ((track.high[index] ?? -Infinity) > (track.high[best] ?? -Infinity)) best = index;
  return best;
}
