const MAX_PASSES_SHOWN = 8;

// Returns the nodes in depth-first order, and adds to each its ancestors, enclosing labels
// (`within`), queue and depth.
function flatten(list, ancestors = [], nodes = []) {
  const within = ancestors.filter((node) => node.type === "label").map((node) => node.name);
  for (const node of list) {
    const { queue_family: family, queue_index: index } = (ancestors[0] ?? node).details ?? {};
    const queue = family == null ? (ancestors[0] ?? node).name : `Queue ${family}.${index ?? 0}`;
    nodes.push(Object.assign(node, { children: node.children ?? [], ancestors, within, queue, depth: ancestors.length }));
    flatten(node.children, [...ancestors, node], nodes);
  }
  return nodes;
}

function imageCard(image) {
  if (!image) return null;
  const picture = el("img", { src: `data:image/png;base64,${image.png}`, alt: "The captured frame" });
  const frame = el("div.picture", {}, picture);
  picture.onerror = () => fill(frame, "The capture's image is damaged.");
  return card("Image", [el("span.note", {}, `${image.width} × ${image.height}`),
    toggle("Actual size", false, (pressed) => frame.classList.toggle("actual", pressed))], frame);
}

const reasonOf = (node) => node.reason ?? "the capture has no time for it";
const timeOf = (node, name) => (node[name] == null ? missing(reasonOf(node)) : fixed(node[name], 3));

function passesCard(passes, selection) {
  const node = table(["", "#GPU ms", "#Share"], passes.map((pass) => [
    [key(nodeColour(pass)), pass.within.map((label) => `${label} › `), el(pass.within.length ? "span.soft" : "span", {}, pass.name)],
    timeOf(pass, "gpu_ms"), el("span.share", {}, shareBar(pass))]));
  const rows = [...node.querySelectorAll("tbody tr")];
  rows.forEach((row, index) => onChoose(row, () => selection.choose(passes[index])));
  selection.listeners.push((chosen) => rows.forEach((row, index) => (row.ariaSelected = String(passes[index] === chosen))));
  node.classList.add("passes");
  return passes.length > 0 && card("Costliest passes", null, node);
}

function selectionCard(selection) {
  const container = el("div.selection");
  selection.listeners.push((node) => {
    const counts = Object.entries({ ...node.details, ...node.statistics, ...node.counters })
      .map(([name, count]) => [formatLabel(name),
        count === null ? missing(node.reason ?? "the capture lacks it") : name === "thread" ? String(count) : fixed(count, name.endsWith("_pct") ? 1 : 0)]);
    const facts = table(["", "#"], [["Start, ms", timeOf(node, "start_ms")], ["GPU time, ms", timeOf(node, "gpu_ms")], ...counts]);
    fill(container, card(node.name, isTimed(node) && el("button", { onclick: () => selection.zoom(node) }, "Zoom to it"),
      el("p.soft", {}, [node.queue, ...node.within].join(" › ")), facts,
      node.reason && !facts.querySelector(".missing") && el("p.note", {}, node.reason),
      node.counters_reason && el("p.note", {}, `No counters: ${node.counters_reason}`)));
  });
  return container;
}

function frameMetricsCard(metrics) {
  const rows = Object.entries(metrics ?? {}).map(([name, { label, unit, value, text, reason }]) => [label || name,
    value == null ? el("span.soft", {}, reason ?? "the capture gives no value and no reason") : /^[a-z]/.test(text ?? "") ? text : withUnit(formatRounded(value), unit)]);
  return rows.length > 0 && card("Metrics in this frame", null, keyValueTable(rows));
}

function showCapture(capture, main) {
  const nodes = flatten(capture.tree), frame = capture.frame ?? {};
  const count = (type) => fixed(nodes.filter((node) => node.type === type).length, 0);
  const passes = capture.passes.slice(0, MAX_PASSES_SHOWN).map(({ id }) => nodes[id - 1]);
  const selection = { node: null, listeners: [] };
  selection.choose = (node) => {
    selection.node = node;
    selection.listeners.forEach((listener) => listener(node));
  };
  const fieldTile = ([name, { label, unit }]) => (frame[name] == null
    ? unknownTile(label, memberOf(capture.metrics, name)?.reason ?? "the capture lacks it") : tile(label, fixed(frame[name], 2), unit));
  fill(main,
    heading("FRAME CAPTURE", `${capture.program ?? "Unknown program"}, frame ${frame.number ?? "unknown"}`,
      [capture.device?.name, capture.time, capture.cause]),
    (capture.notes ?? []).map((note) => notice("unknown", "Note", note)),
    el("div.tiles", {}, Object.entries(capture.fields).map(fieldTile), tile("Render passes", count("pass")),
      tile("Draws", count("draw")), tile("Dispatches", count("dispatch"))),
    columns(imageCard(capture.image), passesCard(passes, selection)),
    flameCard(nodes, selection),
    el("div.split", {}, treeCard(capture.tree, nodes, selection), selectionCard(selection)),
    columns(stack(frameMetricsCard(capture.metrics)),
      stack(factsCard("System", { ...capture.system, device: capture.device }), factsCard("GPU", capture.gpu))));
  if (nodes.length) selection.choose(passes[0] ?? nodes[0]);
}
