// Why frames stuttered. Each cause has a colour, and a code for those who cannot tell colours apart.
const CAUSES = {
  gpu: { code: "GP", colour: "--gpu" },
  cpu: { code: "CP", colour: "--cpu" },
  compile: { code: "CO", colour: "--series-3" },
  allocation: { code: "AL", colour: "--series-4" },
  paging: { code: "PA", colour: "--series-7" },
  disk: { code: "DI", colour: "--series-9" },
  preempted: { code: "PE", colour: "--series-6" },
  blocked: { code: "BL", colour: "--series-10" },
  throttle: { code: "TH", colour: "--bad" },
  eviction: { code: "EV", colour: "--series-5" },
  present: { code: "PR", colour: "--series-11" },
  unknown: { code: "?", colour: "--soft" },
};
const BADGE_WIDTH = 20, BADGE_HEIGHT = 14;

const hasStutters = (run) => run.plots.stutters.length > 0;
const firstStutterFrom = ({ plots: { stutters } }, point) => firstIndex(stutters.length, (index) => stutters[index].point >= point);

function stutterAt(run, point) {
  const stutter = run.plots.stutters[firstStutterFrom(run, point)];
  return stutter?.point === point ? stutter : null;
}

function causeKey(cause) {
  const node = key(CAUSES[cause].colour, cause);
  node.dataset.code = CAUSES[cause].code;
  return node;
}

// In a bidi isolate, a thread's name cannot reorder the text around it.
const evidenceText = (evidence) => el("bdi.evidence", {}, evidence);

function causeLegend(runs) {
  const present = new Set(runs.flatMap((run) => run.plots.stutters.map(({ cause }) => cause)));
  return present.size > 0 &&
    el("p.causes.note", {}, el("span", {}, "Stutters by cause"), Object.keys(CAUSES).filter((cause) => present.has(cause)).map(causeKey));
}

// The slowest stutter of each pixel column in view, the slowest first.
function visibleSpikes(span, tracks, width) {
  const x = span.scale(width), byColumn = new Map();
  for (const track of tracks) {
    for (const stutter of track.run.plots.stutters.slice(firstStutterFrom(track.run, track.find(span.from)))) {
      if (track.begin(stutter.point) > span.to) break;
      const [left, right] = [track.begin(stutter.point), track.end(stutter.point)].map((time) => clamp(x(time), SCALE_WIDTH, width));
      // Whole pixels, and two at least, so that the run's own colour does not show at the edges.
      const start = Math.floor(left), size = Math.max(Math.ceil(right) - start, 2), middle = start + size / 2;
      if (stutter.ms > (byColumn.get(start)?.ms ?? 0)) byColumn.set(start, { ...CAUSES[stutter.cause], ms: stutter.ms, middle, size });
    }
  }
  return [...byColumn.values()].sort((a, b) => b.ms - a.ms);
}

// Colours the spikes, and puts a badge on each that no slower spike's badge is in the way of. In a
// comparison a spike's colour names its run, so there the badges alone show the cause.
function paintCauses(context, span, tracks, width, y, bottom) {
  const spikes = visibleSpikes(span, tracks, width), badges = [];
  for (const { colour, ms, middle, size } of tracks.length === 1 ? [...spikes].reverse() : []) {
    context.globalAlpha = size > BADGE_WIDTH ? 0.35 : 1;
    paintBox(context, colour, middle - size / 2, y(ms), size, bottom - y(ms));
    context.globalAlpha = 1;
    paintBox(context, colour, middle - size / 2, y(ms) - 1, size, 2);
  }
  context.font = `600 ${context.font}`;
  for (const { code, colour, ms, middle } of spikes) {
    const left = clamp(middle - BADGE_WIDTH / 2, SCALE_WIDTH, width - BADGE_WIDTH), top = y(ms) - BADGE_HEIGHT - 2;
    if (badges.some((badge) => Math.abs(badge.left - left) <= BADGE_WIDTH && Math.abs(badge.top - top) <= BADGE_HEIGHT)) continue;
    badges.push({ left, top });
    paintBox(context, colour, left, top, BADGE_WIDTH, BADGE_HEIGHT);
    paintText(context, code, left + BADGE_WIDTH / 2, top + BADGE_HEIGHT / 2 + 1, "center", "--card");
  }
}

// What the frame reader says of a point's cause. A point of several rows names the one that is meant.
function describeStutter(run, point) {
  const stutter = stutterAt(run, point);
  return stutter && [causeKey(stutter.cause), " ", evidenceText(stutter.evidence),
    rowsAt(run, point) > 1 && ` (frame ${stutter.frame}, ${formatRounded(stutter.ms)} ms)`];
}

function causesCard(run) {
  const causes = Object.entries(run.causes ?? {}), total = causes.reduce((sum, [, { lost_ms }]) => sum + lost_ms, 0);
  const rows = causes.map(([cause, { stutters, lost_ms }]) =>
    [causeKey(cause), fixed(stutters, 0), fixed(lost_ms, 0), `${formatShare((100 * lost_ms) / total, 1)}%`]);
  const node = table(["Cause", "#Stutters", "#Lost ms", "#Share"], rows);
  node.classList.add("lost");
  return rows.length > 0 && card("Lost time by cause", el("span.note", {}, "Time beyond the median of the frames before"), node);
}
