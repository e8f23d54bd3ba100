// The width of the y axis labels, to the left of every plot.
const SCALE_WIDTH = 46;

const colourOf = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

// A canvas that calls paint(context, width) on repaint(), on a resize and on a theme change.
function makeCanvas(height, label, paint) {
  const canvas = el("canvas", { role: "img", ariaLabel: label });
  canvas.style.height = `${height}px`;
  canvas.repaint = () => {
    if (!canvas.clientWidth) return;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${getComputedStyle(document.body).fontFamily}`;
    context.textBaseline = "middle";
    paint(context, canvas.clientWidth);
  };
  new ResizeObserver(canvas.repaint).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", canvas.repaint);
  return canvas;
}

function paintText(context, text, x, y, align, colour = "--soft") {
  context.fillStyle = colourOf(colour);
  context.textAlign = align;
  context.fillText(text, x, y);
}

function paintBox(context, colour, x, y, width, height) {
  context.fillStyle = colourOf(colour);
  context.fillRect(x, y, width, height);
}

// Up to about `count` round tick values between `low` and `high`.
function linearTicks(low, high, count) {
  const roughStep = (high - low) / count;
  if (!(roughStep > 0)) return [];
  const power = 10 ** Math.floor(Math.log10(roughStep));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= roughStep * 0.999);
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, 100);
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

function logTicks(low, high, count) {
  if (high / low < 5) return linearTicks(low, high, count);
  const choices = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((factors) => {
    const ticks = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++)
      ticks.push(...factors.map((factor) => Number((factor * 10 ** power).toPrecision(6))));
    return ticks.filter((tick) => tick >= low && tick <= high);
  });
  return choices.find((ticks) => ticks.length <= count) ?? choices.at(-1);
}

// Returns a function that maps values (`low` to `high`) to pixels (`start` to `end`).
function makeScale(low, high, start, end, logarithmic) {
  const transform = logarithmic ? Math.log : (value) => value;
  const scale = (value) => start + ((transform(value) - transform(low)) / (transform(high) - transform(low))) * (end - start);
  scale.ticks = (spacing) =>
    (logarithmic ? logTicks : linearTicks)(low, high, Math.max(Math.abs(end - start) / spacing, 2));
  return scale;
}

const compactFormat = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });

function paintGridLines(context, width, ticks, y) {
  for (const tick of ticks) {
    paintBox(context, "--grid", SCALE_WIDTH, Math.round(y(tick)), width, 1);
    const label = Math.abs(tick) >= 1e4 ? compactFormat.format(tick) : String(tick);
    paintText(context, label, SCALE_WIDTH - 7, y(tick), "right");
  }
}
