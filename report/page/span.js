// Stacked plots (lanes) with a shared time axis that the user can zoom and pan. The visible range
// is kept in the URL fragment (#from,to), so that a link opens the same view.
//
// A lane has `node` and `canvas`. It may also have `point(time)`, called on hover and with null
// when the pointer leaves, and `choose(time, y)`, called on a click.
function makeSpan(first, last, minLength, unit) {
  const span = { from: first, to: last, lanes: [] };
  const pointer = el("div.pointer", { hidden: true });
  const surface = el("div.surface", {}, pointer);
  const plots = el("div.plots", { tabIndex: 0 });

  span.scale = (width) => makeScale(span.from, span.to, SCALE_WIDTH, width);
  span.ticks = (width) => span.scale(width).ticks(80);
  const offsetOf = (event) =>
    clamp(event.clientX - surface.getBoundingClientRect().left, SCALE_WIDTH, surface.clientWidth);
  const timeAt = (x) =>
    span.from + ((x - SCALE_WIDTH) / (surface.clientWidth - SCALE_WIDTH)) * (span.to - span.from);
  const point = (time) => span.lanes.forEach((lane) => lane.point?.(time));

  span.show = (from, to) => {
    const length = clamp(to - from, Math.min(minLength, last - first), last - first);
    span.from = clamp((from + to - length) / 2, first, last - length);
    span.to = span.from + length;
    plots.dataset.span = [span.from, span.to].map((time) => Number(time.toPrecision(9)));
    span.lanes.forEach((lane) => lane.canvas.repaint());
    point(null);
  };
  let urlUpdateTimer;
  span.go = (from, to) => {
    span.show(from, to);
    // Debounced, because browsers rate-limit history.replaceState().
    clearTimeout(urlUpdateTimer);
    urlUpdateTimer = setTimeout(() => history.replaceState(null, "", `#${plots.dataset.span}`), 200);
  };
  const zoom = (factor, centre = (span.from + span.to) / 2) =>
    span.go(centre - (centre - span.from) * factor, centre + (span.to - centre) * factor);
  const pan = (share) => span.go(span.from + share * (span.to - span.from), span.to + share * (span.to - span.from));
  const reset = () => span.go(first, last);

  let pressedAt = null;
  surface.onpointerdown = (event) => {
    if (event.button === 0) pressedAt = offsetOf(event);
    if (event.isTrusted) surface.setPointerCapture(event.pointerId);
  };
  surface.onpointermove = (event) => {
    const x = offsetOf(event), width = Math.abs(x - (pressedAt ?? x));
    pointer.hidden = false;
    pointer.classList.toggle("wide", width > 1);
    Object.assign(pointer.style, { left: `${Math.min(x, pressedAt ?? x)}px`, width: `${width}px` });
    point(timeAt(x));
  };
  surface.onpointerleave = surface.onpointercancel = () => {
    pressedAt = null;
    pointer.hidden = true;
    point(null);
  };
  surface.onpointerup = (event) => {
    if (pressedAt === null) return;
    const x = offsetOf(event), other = pressedAt;
    surface.onpointerleave();
    if (Math.abs(x - other) > 4) return span.go(timeAt(Math.min(x, other)), timeAt(Math.max(x, other)));
    for (const lane of span.lanes) {
      const box = lane.canvas.getBoundingClientRect();
      if (event.clientY >= box.top && event.clientY < box.bottom) lane.choose?.(timeAt(x), event.clientY - box.top);
    }
  };
  surface.ondblclick = reset;
  surface.addEventListener("wheel", (event) => {
    if (event.ctrlKey) zoom(Math.exp(clamp(event.deltaY, -60, 60) / 200), timeAt(offsetOf(event)));
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) pan((event.deltaX || event.deltaY) / 800);
    else return;
    event.preventDefault();
  }, { passive: false });

  const actions = [
    ["←", "ArrowLeft", "Earlier", () => pan(-0.25)], ["→", "ArrowRight", "Later", () => pan(0.25)],
    ["+", "+", "Zoom in", () => zoom(0.5)], ["−", "-", "Zoom out", () => zoom(2)], ["All", "0", "Show all", reset],
  ];
  plots.onkeydown = (event) => event.ctrlKey || actions.find(([, name]) => name === event.key)?.[3]();
  span.buttons = el("div.buttons", {}, actions.map(([label, , title, onclick]) => el("button", { title, onclick }, label)));
  span.hint = el("span.note", {}, "Drag or Ctrl+wheel to zoom, Shift+wheel to pan");

  const axisLabel = el("div.soft");
  const axis = makeCanvas(24, "time", (context, width) => {
    for (const tick of span.ticks(width)) {
      const x = span.scale(width)(tick);
      paintText(context, `${tick} ${unit}`, x, 14, x > width - 24 ? "right" : "center");
    }
  });

  // describe(time) returns the axis label for the time under the pointer.
  span.mount = (lanes, describe) => {
    const point = (time) => fill(axisLabel, time === null ? "" : describe(time));
    span.lanes = [...lanes, { node: el("div.lane", {}, axisLabel, axis), canvas: axis, point }];
    fill(plots, span.lanes.map((lane) => lane.node), surface);
    const [from, to] = location.hash.slice(1).split(",").map(Number);
    span.show(...(from < to ? [from, to] : [first, last]));
    return plots;
  };
  return span;
}
