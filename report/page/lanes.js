// A track is one run's values of one metric. Point i lasts from begin(i) to end(i). Its `low` and
// `high` values differ only if the point covers several frames.
function makeTrack(run, series, colour, label) {
  const { end_s: ends, series: { frame_ms: frames } } = run.plots;
  const groups = series.stride / frames.stride;
  const end = (index) => ends[Math.min((index + 1) * groups, ends.length) - 1];
  const start = ends[0] - (frames.stride === 1 ? frames.high[0] ?? 0 : 0) / 1000;
  const track = { colour, label, end, high: series.high, low: series.low ?? series.high };
  track.begin = (index) => (index ? end(index - 1) : start);
  // Binary search for the first point that ends at or after `time`.
  track.find = (time) => {
    let low = 0, high = series.high.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (end(middle) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return track;
}

// Calls visit(column, index) for each pixel column that a visible, non-null point covers.
function eachColumn(track, span, count, visit) {
  const columnOf = (time) => clamp(Math.floor(((time - span.from) / (span.to - span.from)) * count), 0, count - 1);
  for (let index = track.find(span.from); index < track.high.length && track.begin(index) <= span.to; index++) {
    if (track.high[index] === null) continue;
    const last = columnOf(track.end(index));
    for (let column = columnOf(track.begin(index)); column <= last; column++) visit(column, index);
  }
}

// The minimum and maximum of each pixel column, so that the slowest frame shows at any zoom.
function envelope(track, span, count) {
  const low = new Array(count).fill(Infinity), high = new Array(count).fill(-Infinity);
  eachColumn(track, span, count, (column, index) => {
    low[column] = Math.min(low[column], track.low[index]);
    high[column] = Math.max(high[column], track.high[index]);
  });
  return { low, high };
}

function paintEnvelope(context, { low, high }, colour, y, bottom, isOnlyTrack) {
  const pixel = 1 / devicePixelRatio;
  context.fillStyle = colourOf(colour);
  high.forEach((value, column) => {
    if (value === -Infinity) return;
    const x = SCALE_WIDTH + column * pixel;
    context.globalAlpha = isOnlyTrack ? 0.08 : 0;
    context.fillRect(x, y(value), pixel, bottom - y(value));
    context.globalAlpha = isOnlyTrack ? 1 : 0.75;
    context.fillRect(x, y(value) - 0.75, pixel, y(low[column]) - y(value) + 1.5);
  });
  context.globalAlpha = 1;
}

const columnCount = (width) => Math.max(Math.floor((width - SCALE_WIDTH) * devicePixelRatio), 1);

// The index of the highest point within a pixel or two of `time`, so that spikes are easy to hover
// over. Null if there is none.
function indexNear(track, span, time) {
  const tolerance = (span.to - span.from) / 700;
  let best = track.find(time);
  if (best === track.high.length || track.begin(best) > time + tolerance) return null;
  for (let index = track.find(time - tolerance); index < track.high.length && track.begin(index) <= time + tolerance; index++)
    if ((track.high[index] ?? -Infinity) > (track.high[best] ?? -Infinity)) best = index;
  return track.high[best] === null ? null : best;
}

function valueLane(span, title, unit, tracks, height) {
  const lane = { logarithmic: false };
  lane.canvas = makeCanvas(height, title, (context, width) => {
    const envelopes = tracks.map((track) => envelope(track, span, columnCount(width)));
    let low = Math.min(...envelopes.map((one) => Math.min(...one.low)));
    let high = Math.max(...envelopes.map((one) => Math.max(...one.high)));
    for (const tick of span.ticks(width)) paintBox(context, "--grid", Math.round(span.scale(width)(tick)), 0, 1, height);
    if (low > high) return;
    // A linear axis includes zero, except for temperatures, where 0 °C is arbitrary.
    if (lane.logarithmic) [low, high] = [low / 1.15, high * 1.15];
    else if (unit === "C") [low, high] = [low - 2, high + 2];
    else [low, high] = [Math.min(low, 0), high > 0 ? high * 1.06 : 1];
    const y = makeScale(low, high, height - 8, 8, lane.logarithmic);
    paintGridLines(context, width, y.ticks(height > 100 ? 28 : 16), y);
    envelopes.forEach((one, index) => paintEnvelope(context, one, tracks[index].colour, y, height - 8, tracks.length === 1));
  });

  const readout = el("span.soft");
  lane.point = (time) => fill(readout, tracks.map((track) => {
    if (time === null) return key(track.colour, track.label);
    const index = indexNear(track, span, time);
    if (index === null) return key(track.colour, "no value");
    const range = [...new Set([track.low[index], track.high[index]].map(formatRounded))].join("–");
    return key(track.colour, withUnit(range, unit));
  }));
  lane.node = el("div.lane", {}, el("div", {}, el("b", {}, title), readout), lane.canvas);
  return lane;
}

// A strip of states. Where frames share a pixel, each state gets its share of the height.
// stateOf(value) gives an index into `colours`.
function stateLane(span, title, track, colours, stateOf, describe) {
  const height = 24, pixel = 1 / devicePixelRatio;
  const canvas = makeCanvas(height, title, (context, width) => {
    const count = columnCount(width), shares = colours.map(() => new Array(count).fill(0));
    const totals = new Array(count).fill(0), stacked = new Array(count).fill(0);
    eachColumn(track, span, count, (column, index) => {
      shares[stateOf(track.high[index])][column]++;
      totals[column]++;
    });
    colours.forEach((colour, state) => {
      context.fillStyle = colourOf(colour);
      shares[state].forEach((share, column) => {
        if (!share) return;
        const size = ((height - 12) * share) / totals[column];
        context.fillRect(SCALE_WIDTH + column * pixel, 6 + stacked[column], pixel, size);
        stacked[column] += size;
      });
    });
  });
  const readout = el("span.soft");
  const point = (time) => {
    const value = time === null ? null : track.high[track.find(time)];
    fill(readout, value != null && describe(value));
  };
  const label = el("b", {}, track.label ? key(track.colour, title) : title);
  return { canvas, point, node: el("div.lane.slim", {}, el("div", {}, label, readout), canvas) };
}
