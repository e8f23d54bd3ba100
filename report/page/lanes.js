// Calls visit(column, index) for each pixel column that a visible point covers.
function eachColumn(track, span, count, visit) {
  const columnOf = (time) => clamp(Math.floor(((time - span.from) / (span.to - span.from)) * count), 0, count - 1);
  for (let index = track.find(span.from); index < track.length && track.begin(index) <= span.to; index++) {
    const last = columnOf(track.end(index));
    for (let column = columnOf(track.begin(index)); column <= last; column++) visit(column, index);
  }
}

// The minimum and maximum of each pixel column, so that the slowest frame shows at any zoom.
function envelope(track, span, count) {
  const low = new Array(count).fill(Infinity), high = new Array(count).fill(-Infinity);
  eachColumn(track, span, count, (column, index) => {
    if (track.high[index] === null) return;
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

// What a lane says of a track at a reading: describe(index), or why there is nothing to describe.
function readTrack(track, reading, describe) {
  const point = reading.points.get(track.run);
  if (point === null) return "outside the run";
  return describe(track.indexOf(point)) ?? gapAt(track.run, point)?.word ?? "not logged";
}

function valueLane(span, title, unit, tracks, height) {
  const lane = { logarithmic: false, showsCauses: false };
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
    const y = makeScale(low, high, height - 8, lane.showsCauses ? BADGE_HEIGHT + 4 : 8, lane.logarithmic);
    paintGridLines(context, width, y.ticks(height > 100 ? 28 : 16), y);
    envelopes.forEach((one, index) => paintEnvelope(context, one, tracks[index].colour, y, height - 8, tracks.length === 1));
    if (lane.showsCauses) paintCauses(context, span, tracks, width, y, height - 8);
  });

  const readout = el("div.readout");
  const describe = (track) => (index) => (track.high[index] === null ? null : withUnit(rangeAt(track, index), unit));
  lane.read = (reading) => fill(readout, tracks.map((track) =>
    track.key(reading ? readTrack(track, reading, describe(track)) : withUnit("", unit).trim())));
  lane.node = el("div.lane", {}, el("div", {}, el("b", {}, title), readout), lane.canvas);
  return lane;
}

// A strip of states. Where frames share a pixel, each state gets its share of the height.
// A state has a `colour`, or none to stay blank, and weight(index), its part in a point.
function stateLane(span, title, track, states, describe) {
  const height = 24;
  const canvas = makeCanvas(height, title, (context, width) => {
    const count = columnCount(width), pixel = 1 / devicePixelRatio, shares = states.map(() => new Array(count).fill(0));
    const totals = new Array(count).fill(0), stacked = new Array(count).fill(0);
    eachColumn(track, span, count, (column, index) => states.forEach(({ weight }, state) => {
      shares[state][column] += weight(index);
      totals[column] += weight(index);
    }));
    states.forEach(({ colour }, state) => {
      if (!colour) return;
      context.fillStyle = colourOf(colour);
      shares[state].forEach((share, column) => {
        if (!share) return;
        const size = ((height - 12) * share) / totals[column];
        context.fillRect(SCALE_WIDTH + column * pixel, 6 + stacked[column], pixel, size);
        stacked[column] += size;
      });
    });
  });
  const readout = el("span.readout");
  const read = (reading) => fill(readout, reading && readTrack(track, reading, describe));
  const label = el("b", {}, track.run.number ? runKey(track.run, title) : title);
  return { canvas, read, node: el("div.lane.slim", {}, el("div", {}, label, readout), canvas) };
}
