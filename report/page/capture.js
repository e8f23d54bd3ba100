const MAX_RANKS_SHOWN = 8;
// The fields that get a tile. The others are listed with the frame's metrics.
const TILE_FIELDS = ["frame_ms", "gpu_busy_ms", "gpu_span_ms", "cpu_busy_ms"];

function imageCard(image) {
  if (!image) return null;
  const frame = el("div.picture", {}, el("img", { src: pngAddress(image), alt: "The captured frame" }));
  return card("Image", [el("span.note", {}, `${image.width} × ${image.height}`),
    toggle("Actual size", false, (pressed) => frame.classList.toggle("actual", pressed))], frame);
}

// The costliest of `candidates`. `kind` is the table's class.
function rankingCard(title, kind, candidates, describe, selection, remarks) {
  const ranked = [...candidates].sort((a, b) => (b.gpu_ms ?? -1) - (a.gpu_ms ?? -1)).slice(0, MAX_RANKS_SHOWN);
  const node = table(["", "#GPU ms", "#Share"],
    ranked.map((one) => [[key(nodeColour(one)), describe(one)], timeOf(one), el("span.share", {}, shareBar(one))]));
  const rows = [...node.querySelectorAll("tbody tr")];
  rows.forEach((row, index) => onChoose(row, () => selection.choose(ranked[index])));
  selection.listeners.push((chosen) => rows.forEach((row, index) => (row.ariaSelected = String(ranked[index] === chosen))));
  node.classList.add("ranking", kind);
  return ranked.length > 0 && card(title, null, incompleteNotice(remarks), node, ranked.some((one) => one.slowed) && capturedTimesNote(remarks));
}

const describePass = (pass) => [pathOf(pass), el(pass.within.length ? "span.soft" : "span", {}, nameOf(pass))];
const describePipeline = (pipeline) => [pipeline.name, el("span.soft", {}, " · ",
  [pipeline.draw_count && pluralOf(pipeline.draw_count, "draw", "draws"),
    pipeline.dispatch_count && pluralOf(pipeline.dispatch_count, "dispatch", "dispatches")].filter(Boolean).join(", "))];

function factsOf(node) {
  const milliseconds = (time) => (time == null ? missing(reasonOf(node)) : fixed(time, 3));
  const counts = node.type === "pipeline" ? { draws: node.draw_count, dispatches: node.dispatch_count }
    : { ...node.details, ...node.statistics, ...node.counters };
  return [
    node.type !== "pipeline" && ["Start, ms", milliseconds(node.start_ms)],
    ["GPU time, ms", timeOf(node)],
    hasTwoTimes(node) && ["In the captured frame, ms", milliseconds(node.captured_ms)],
    ...Object.entries(counts).map(([name, count]) => [formatLabel(name),
      count === null ? missing(node.reason ?? "the capture lacks it") : name === "thread" ? String(count) : fixed(count, name.endsWith("_pct") ? 1 : 0)]),
  ].filter(Boolean);
}

function selectionCard(selection, remarks) {
  const container = el("div.selection");
  selection.listeners.push((node) => {
    const facts = table(["", "#"], factsOf(node));
    const lacksStatistics = ["pass", "dispatch"].includes(node.type) && !node.statistics;
    const place = node.type === "pipeline" ? `Pipeline ${node.pipeline}` : [node.queue, ...node.within].join(" › ");
    fill(container, card(node.name, isTimed(node) && el("button", { onclick: () => selection.zoom(node) }, "Zoom to it"),
      el("p.soft", {}, place),
      node.group && el("p", {}, "With ", el("button.link", { onclick: () => selection.choose(node.group) }, node.group.name)),
      node.type !== "pass" && Boolean(node.image_name) && el("p", {}, `To ${node.image_name}`),
      previewsOf(node), facts,
      node.reason && !facts.querySelector(".missing") && el("p.note", {}, lacksStatistics && "No statistics: ", node.reason),
      node.counters_reason && el("p.note", {}, `No counters: ${node.counters_reason}`),
      node.slowed && capturedTimesNote(remarks)));
  });
  return container;
}

const whyNoField = (capture, name) => memberOf(capture.metrics, name)?.reason
  ?? String(memberOf(capture.frame?.reasons, name) ?? "the capture lacks it");

function frameMetricsCard(capture) {
  const fields = Object.entries(capture.fields).filter(([name]) => !TILE_FIELDS.includes(name) && !memberOf(capture.metrics, name))
    .map(([name, texts]) => [name, { ...texts, value: capture.frame?.[name], reason: whyNoField(capture, name) }]);
  const rows = [...fields, ...Object.entries(capture.metrics ?? {})].map(([name, { label, unit, value, text, reason }]) => [label || name,
    value == null ? el("span.soft", {}, reason ?? "the capture gives no value and no reason") : /^[a-z]/.test(text ?? "") ? text : withUnit(formatRounded(value), unit)]);
  return rows.length > 0 && card("Metrics in this frame", null, keyValueTable(rows));
}

// A field's two figures get the same weight: the capture may have slowed this frame, but the frame
// may also have had more work than the undisturbed ones.
function fieldTile(capture, name) {
  const { label, unit } = capture.fields[name], own = capture.frame?.[name], undisturbed = capture.frame?.undisturbed?.[name];
  if (undisturbed == null) return own == null ? unknownTile(label, whyNoField(capture, name)) : tile(label, fixed(own, 2), unit);
  const figure = (value, note) => el("div", {}, el("strong", {}, fixed(value, 2), el("small", {}, unit)), el("span.note", {}, note));
  return el("div.tile.pair", {}, el("span.soft", {}, label), figure(undisturbed, "undisturbed"),
    figure(own, own == null ? `Unknown: ${whyNoField(capture, name)}` : "in this frame"));
}

function describeWork(tree, nodes) {
  const count = (type) => nodes.filter((node) => node.type === type).length;
  const draws = tree.reduce((sum, node) => sum + node.draw_count + (node.type === "draw"), 0);
  return [[count("pass"), "pass", "passes"], [draws, "draw", "draws"], [count("dispatch"), "dispatch", "dispatches"],
    [count("transfer"), "transfer", "transfers"]].filter(([number]) => number).map((words) => pluralOf(...words)).join(", ");
}

function captureNotices({ remarks, trigger, frame, cause, notes }) {
  return [
    remarks.overrides && notice("override", "Override", remarks.overrides),
    remarks.trigger ? notice(trigger.frame === frame?.number ? "soft" : "unknown", "Trigger", remarks.trigger)
      : cause && notice("soft", "Asked for by", cause),
    (notes ?? []).map((note) => notice("unknown", "Note", note)),
  ];
}

function showCapture(capture, main) {
  const { remarks, frame } = capture;
  const nodes = flatten(capture.tree), pipelines = groupByPipeline(capture.pipelines, nodes);
  const passes = nodes.filter(isPassLike), baseline = frame?.undisturbed?.frames;
  const selection = { node: null, listeners: [] };
  selection.choose = (node) => {
    selection.node = node;
    selection.listeners.forEach((listener) => listener(node));
  };
  const sources = [baseline > 0 && `Undisturbed is the median of ${pluralOf(baseline, "earlier frame", "earlier frames")} that no capture slowed.`,
    remarks.pass_times].filter(Boolean);
  fill(main,
    heading("FRAME CAPTURE", `${capture.program ?? "Unknown program"}, frame ${frame?.number ?? "unknown"}`,
      [capture.device?.name, capture.time, describeWork(capture.tree, nodes)]),
    captureNotices(capture),
    el("div.tiles.fields", {}, TILE_FIELDS.map((name) => fieldTile(capture, name))),
    sources.length > 0 && el("p.note", {}, sources.join(" ")),
    columns(imageCard(capture.image), rankingCard("Costliest passes", "passes", passes, describePass, selection, remarks)),
    flameCard(nodes, selection),
    filmstripCard(nodes, selection, remarks),
    el("div.split", {},
      stack(treeCard(capture.tree, nodes, pipelines, selection, remarks),
        rankingCard("Costliest pipelines", "pipelines", pipelines, describePipeline, selection, remarks)),
      selectionCard(selection, remarks)),
    columns(stack(frameMetricsCard(capture)),
      stack(factsCard("System", { ...capture.system, device: capture.device }), factsCard("GPU", capture.gpu))));
  const costliest = passes.reduce((best, pass) => ((pass.gpu_ms ?? -1) > (best.gpu_ms ?? -1) ? pass : best), passes[0]);
  if (nodes.length) selection.choose(costliest ?? nodes[0]);
}
