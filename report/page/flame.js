const ROW_HEIGHT = 22;

// A node's place in a timeline, or null. Draws lie inside their pass only on the captured clock.
const boxAt = (node, start, length) => (start == null || length == null ? null : { node, start, length });
const capturedBox = (node) => (isUndisturbed(node) ? boxAt(node, node.captured_start_ms, node.captured_ms) : boxAt(node, node.start_ms, node.gpu_ms));
const undisturbedBox = (node) => (isUndisturbed(node) ? boxAt(node, node.start_ms, node.gpu_ms) : null);
const boxOf = (node) => capturedBox(node) ?? undisturbedBox(node);
const isTimed = (node) => boxOf(node) !== null;

// The flame chart of one queue on one clock: a node's children are drawn beneath it.
function flameLane(span, { queue, clock, boxes }, selection) {
  const height = ROW_HEIGHT * (1 + boxes.reduce((deepest, box) => Math.max(deepest, box.node.depth), 0)) + 10;
  const canvas = makeCanvas(height, [queue, clock].filter(Boolean).join(", "), (context, width) => {
    const x = span.scale(width), colours = new Map([...NODE_COLOURS.values()].map((name) => [name, colourOf(name)]));
    for (const tick of span.ticks(width)) paintBox(context, "--grid", Math.round(x(tick)), 0, 1, height);
    // Calls `paint` for the visible boxes, but for only one of the many that may share a pixel.
    const forVisible = (list, paint) => {
      const lastPixel = [];
      for (const { node, start, length } of list) {
        if (start > span.to || start + length < span.from) continue;
        const left = Math.max(x(start), SCALE_WIDTH), right = Math.min(x(start + length), width);
        if (right - left < 1 && lastPixel[node.depth] === Math.floor(left)) continue;
        lastPixel[node.depth] = Math.floor(left);
        paint(node, [left, 6 + node.depth * ROW_HEIGHT, Math.max(right - left - 1, 1), ROW_HEIGHT - 2]);
      }
    };
    forVisible(boxes, (node, area) => {
      context.fillStyle = colours.get(nodeColour(node));
      context.fillRect(...area);
      if (area[2] < 30) return;
      context.save();
      context.beginPath();
      context.rect(area[0], area[1], area[2] - 4, area[3]);
      context.clip();
      paintText(context, node.pipeline_name ?? [node.name, subjectOf(node)].join(" "), area[0] + 6, area[1] + area[3] / 2 + 1,
        "left", node.type === "submit" ? "--text" : "--card");
      context.restore();
    });
    context.strokeStyle = colourOf("--text");
    context.lineWidth = 2;
    const chosen = selection.node && boxes.filter(({ node }) => node === selection.node || node.group === selection.node);
    forVisible(chosen ?? [], (node, area) => context.strokeRect(...area));
  });

  // The box in the row at `y`, or else the deepest one at that time.
  const find = (time, tolerance, y) => {
    const within = (list, margin) => list.filter(({ start, length }) => time >= start - margin && time <= start + length + margin);
    const close = within(boxes, tolerance), near = [...close, ...within(close, 0)];
    return near.findLast((box) => box.node.depth === Math.floor((y - 5) / ROW_HEIGHT)) ?? near.at(-1);
  };
  return { canvas, find, node: el("div.lane", {}, el("div", {}, el("b", {}, queue), clock && el("span.soft", {}, clock)), canvas) };
}

function describeTimes(node) {
  if (node.gpu_ms == null) return `Unknown: ${reasonOf(node)}`;
  if (hasTwoTimes(node)) return `${fixed(node.gpu_ms, 3)} ms undisturbed, ${fixed(node.captured_ms, 3)} ms as captured`;
  return `${fixed(node.gpu_ms, 3)} ms${node.slowed ? " as captured" : ""}${node.start_ms == null ? "" : `, from ${fixed(node.start_ms, 3)} ms`}`;
}

// Reads the flame charts (see makeSpan). The keys move the selection.
function nodeReader(timed, selection) {
  const readingAt = (box) => box && { node: box.node, time: box.start + box.length / 2 };
  const readingOf = (node) => node && readingAt(boxOf(node));
  const inOrder = timed.map(boxOf).sort((a, b) => a.start - b.start || a.node.id - b.node.id).map((box) => box.node);
  const beside = (step) => () => {
    const row = inOrder.filter((node) => node.depth === selection.node.depth);
    return readingOf(row.includes(selection.node) ? row[row.indexOf(selection.node) + step] : inOrder[0]);
  };
  const bar = el("div.reading.sticky", { role: "status" });
  const reader = {
    node: bar, readingOf, kept: null,
    show: (reading) => {
      const node = reading?.node ?? selection.node;
      fill(bar, node && el("div", {}, el("b", {}, key(nodeColour(node)), nameOf(node)), el("span.soft", {}, describeTimes(node))));
    },
    at: (time, tolerance, lane, y) => readingAt(lane?.find?.(time, tolerance, y)),
    keep: (reading) => {
      reader.kept = reading;
      if (reading.node !== selection.node) selection.choose(reading.node);
    },
    moves: [
      { key: "ArrowLeft", label: "‹", title: "Previous node", to: beside(-1) },
      { key: "ArrowRight", label: "›", title: "Next node", to: beside(1) },
      { key: "ArrowUp", to: () => readingOf(selection.node.ancestors.findLast(isTimed)) },
      { key: "ArrowDown", to: () => readingOf(inOrder.find((node) => node.ancestors.includes(selection.node) || node.group === selection.node)) },
    ],
    help: "← → go to the next node, ↑ ↓ to its parent or child",
  };
  return reader;
}

// Each queue's boxes on each clock. The clocks share an axis, which shows what the capture cost.
function laneContents(timed) {
  const queues = new Map();
  for (const node of timed) {
    if (!queues.has(node.queue)) queues.set(node.queue, []);
    queues.get(node.queue).push(node);
  }
  const clocks = timed.some(isUndisturbed) ? [["undisturbed", undisturbedBox], ["as captured", capturedBox]] : [[null, capturedBox]];
  return clocks.flatMap(([clock, place]) => [...queues].map(([queue, work]) => ({ queue, clock, boxes: work.map(place).filter(Boolean) })))
    .filter((lane) => lane.boxes.length);
}

function flameCard(nodes, selection) {
  const timed = nodes.filter(isTimed);
  if (!timed.length) return null;
  const contents = laneContents(timed), boxes = contents.flatMap((lane) => lane.boxes);
  const first = boxes.reduce((time, box) => Math.min(time, box.start), 0);
  const last = boxes.reduce((time, box) => Math.max(time, box.start + box.length), first + 1e-3);
  const span = makeSpan(first, last, 1e-3, "ms"), lanes = contents.map((lane) => flameLane(span, lane, selection));
  const reader = nodeReader(timed, selection), plots = span.mount(lanes, reader, "GPU timeline");
  selection.listeners.push((node) => {
    lanes.forEach((lane) => lane.canvas.repaint());
    // A node that was chosen in a lane keeps the cursor there.
    span.keep(reader.kept?.node === node ? reader.kept : reader.readingOf(node));
  });
  selection.zoom = (node) => {
    const { start, length } = boxOf(node);
    span.go(start - length / 10, start + length * 1.1);
    plots.scrollIntoView({ block: "nearest" });
  };
  const legend = [...NODE_COLOURS].filter(([type]) => timed.some((node) => node.type === type));
  return card("GPU timeline", [legend.map(([type, colour]) => el("span.note", {}, key(colour, type))), span.buttons],
    plots, span.help);
}
