const pngAddress = (image) => `data:image/png;base64,${image.png}`;
const whyNoPicture = (preview) => preview?.reason ?? "the capture has none";
// Six digits, because a depth target's values may all lie just below 1.
const formatLevel = (value) => String(Number.isInteger(value) && Math.abs(value) < 1e10 ? value : Number(value.toPrecision(6)));

function previewFigure(preview) {
  const { aspect, attachment, format, width, height, samples, layers, name, image, range } = preview;
  const role = aspect === "depth" ? "Depth" : `Colour ${attachment ?? ""}`.trim();
  const facts = [width != null && height != null && `${width} × ${height}`, samples > 1 && `${samples} samples`,
    layers > 1 && `first of ${layers} layers`];
  const picture = image ? el("img", { src: pngAddress(image), alt: name ?? role }) : el("span.note", {}, `No picture: ${whyNoPicture(preview)}`);
  return el("figure", {}, el("div.target", {}, picture),
    el("figcaption", {}, el("b", {}, role), name && ` ${name}`,
      [format, facts.filter(Boolean).join(", "), image && range && `black ${formatLevel(range[0])}, white ${formatLevel(range[1])}`]
        .map((line) => (line ? el("span.soft.line", {}, line) : null))));
}

// The targets of the node's pass. They are the same for all of its draws, and the text says so.
function previewsOf(node) {
  const previews = node.pass?.previews;
  return previews?.length > 0 && [node.pass !== node && el("p.note", {}, "Its pass's targets, when the pass ended:"),
    el("div.previews", {}, previews.map(previewFigure))];
}

// One picture for each pass, in the frame's order. A picture is decoded only once it comes near the
// view. The strip is one stop for Tab, and the arrows choose.
function filmstripCard(nodes, selection, remarks) {
  const passes = nodes.filter((node) => node.type === "pass");
  if (!passes.some((pass) => pass.previews?.length)) return null;
  const strip = el("div.filmstrip", { role: "listbox", ariaLabel: "Passes", ariaOrientation: "horizontal" });
  const loader = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      target.showPicture();
      loader.unobserve(target);
    }
  }, { root: strip, rootMargin: "0px 600px" });

  const cells = passes.map((pass, index) => {
    const previews = pass.previews ?? [], pictured = previews.filter((preview) => preview.image);
    const shown = pictured.find((preview) => preview.aspect === "colour") ?? pictured[0];
    const label = pass.within.at(-1) ?? pass.image_name ?? pass.name;
    const target = el("div.target", {}, !shown && el("span.note", { title: whyNoPicture(previews[0]) }, "No picture"));
    const cell = el("div", { role: "option", tabIndex: index ? -1 : 0, title: pathOf(pass) + pass.name, onclick: () => selection.choose(pass) },
      target, el("span.caption", {}, el("span.soft", {}, `${index + 1} `), label),
      el("span.cost.note", {}, el("span", {}, timeOf(pass), pass.gpu_ms != null && " ms"),
        previews.length > 1 && el("span", {}, `${previews.length} targets`)), shareBar(pass)[0]);
    cell.showPicture = () => shown && fill(target, el("img", { src: pngAddress(shown.image), alt: "" }));
    const go = (to) => () => selection.choose(passes[clamp(to, 0, passes.length - 1)]);
    onKeys(cell, { Enter: go(index), " ": go(index), ArrowLeft: go(index - 1), ArrowRight: go(index + 1),
      PageUp: go(index - 10), PageDown: go(index + 10), Home: go(0), End: go(Infinity) });
    loader.observe(cell);
    return cell;
  });
  fill(strip, cells);

  selection.listeners.push((node) => {
    const chosen = cells[passes.indexOf(node.pass)];
    cells.forEach((cell) => (cell.ariaSelected = String(cell === chosen)));
    if (!chosen) return;
    cells.forEach((cell) => (cell.tabIndex = cell === chosen ? 0 : -1));
    if (strip.contains(document.activeElement)) chosen.focus({ preventScroll: true });
    // A part of each neighbour stays in view.
    strip.scrollLeft = clamp(strip.scrollLeft, chosen.offsetLeft + chosen.offsetWidth + 60 - strip.clientWidth, chosen.offsetLeft - 60);
  });
  return card("What each pass drew", el("span.note.keys", {}, "← → choose a pass"), strip,
    passes.some((pass) => pass.slowed) && capturedTimesNote(remarks));
}
