const MAX_BARS = 90;

// To keep rare slow frames visible, the x axis is logarithmic and the y axis is a square root.
function histogramCard(runs) {
  const height = 230, bottom = height - 24, perOctave = runs[0].plots.histogram.per_octave;
  const bins = runs.flatMap((run) => run.plots.histogram.bins.map(([bin]) => bin));
  const lowest = Math.min(...bins) - 4, highest = Math.max(...bins) + 4;
  const binsPerBar = Math.ceil((highest - lowest + 1) / MAX_BARS), count = Math.ceil((highest - lowest + 1) / binsPerBar);
  const edge = (bar) => 2 ** ((lowest + bar * binsPerBar) / perOctave);
  const shares = runs.map((run) => {
    const bars = new Array(count).fill(0);
    for (const [bin, frames] of run.plots.histogram.bins)
      bars[Math.floor((bin - lowest) / binsPerBar)] += (100 * frames) / run.timed_frames;
    return bars;
  });

  const canvas = makeCanvas(height, "histogram of frame times", (context, width) => {
    const maxShare = Math.max(...shares.flat());
    const x = makeScale(edge(0), edge(count), SCALE_WIDTH, width - 12, true);
    const y = (share) => bottom - Math.sqrt(share / maxShare) * (bottom - 22);
    paintGridLines(context, width, [0, 1, 2, 5, 10, 20, 50, 100].filter((tick) => tick <= maxShare && (!tick || tick > maxShare / 20)), y);
    for (const tick of x.ticks(50)) paintText(context, `${tick} ms`, x(tick), height - 9, "center");
    shares.forEach((bars, index) => bars.forEach((share, bar) => {
      const top = Math.min(y(share), bottom - 3), left = x(edge(bar));
      context.globalAlpha = runs.length > 1 ? 0.6 : 1;
      if (share) paintBox(context, seriesColour(index), left, top, Math.max(x(edge(bar + 1)) - left - 1, 1), bottom - top);
    }));
    if (runs.length > 1) return;
    for (const [label, ms, side] of [["median", runs[0].p50_ms, -1], ["99%", runs[0].p99_ms, 1]]) {
      paintBox(context, "--soft", Math.round(x(ms)), 2, 1, bottom - 2);
      paintText(context, label, x(ms) + 5 * side, 8, side < 0 ? "right" : "left");
    }
  });
  return card("Frame times", el("span.note", {}, "% of frames"), canvas);
}
