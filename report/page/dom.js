// Creates an element from "tag.class.class". Strings become text nodes, so markup in a name is
// never parsed as HTML.
function el(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  if (classes.length) node.className = classes.join(" ");
  Object.assign(node, properties);
  fill(node, children);
  return node;
}

// Replaces the node's children. Arrays are flattened; null, undefined and false are skipped.
function fill(node, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity))
    if (child != null && child !== false) fragment.append(child);
  node.replaceChildren(fragment);
}

// By the number of decimals. Making a format costs many times more than using it.
const fixedFormats = [];

function fixed(number, decimals) {
  if (number == null) return "–";
  fixedFormats[decimals] ??= new Intl.NumberFormat("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  return fixedFormats[decimals].format(number);
}

// A share that is neither none nor all never rounds to either.
function formatShare(pct, decimals) {
  const step = 10 ** -decimals;
  if (pct > 0 && pct < step / 2) return `<${fixed(step, decimals)}`;
  return pct < 100 - 1e-9 && pct >= 100 - step / 2 ? `>${fixed(100 - step, decimals)}` : fixed(pct, decimals);
}

// Rounds to four significant digits, or to an integer from 1000 up.
function formatRounded(value) {
  if (typeof value !== "number") return value ?? "–";
  return Math.abs(value) >= 1000 ? fixed(value, 0) : String(Number(value.toPrecision(4)));
}

const withUnit = (text, unit) => (unit ? `${text} ${unit === "C" ? "°C" : unit}` : text);
// A member under a name from a log, which may be "constructor". Null if there is none.
const memberOf = (object, name) => (object && Object.hasOwn(object, name) ? object[name] : null);
const distinct = (values) => [...new Set(values)];
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// A legend entry: a colour swatch, then the text.
function key(colour, ...text) {
  const node = el("span.key", {}, text);
  node.style.setProperty("--key", `var(${colour})`);
  return node;
}

function heading(kind, title, facts) {
  document.title = `${title} – gpugauge`;
  return el("header", {}, el("p.brand", {}, `GPUGAUGE ${kind}`), el("h1", {}, title),
    el("p.soft", {}, facts.filter(Boolean).join("  ·  ")));
}

const card = (title, extras, ...body) =>
  el("section.card", {}, el("header", {}, el("h2", {}, title), extras), body);
const columns = (...cards) => el("div.columns", {}, cards);
const stack = (...cards) => cards.some(Boolean) && el("div", {}, el("div.stack", {}, cards));
const notice = (kind, label, text) => el(`p.notice.${kind}`, {}, el("b", {}, label), el("span", {}, text));
const tile = (label, value, unit, note) => el("div.tile", {}, el("span.soft", {}, label),
  el("strong", {}, value, el("small", {}, unit)), el("span.note", {}, note));
const unknownTile = (label, reason) => tile(label, "–", null, `Unknown: ${reason}`);

// Calls the action that `actions` has for a key, such as "Home" or "Shift+ArrowLeft". Every other
// key, Tab and the browser's shortcuts among them, keeps its meaning.
function onKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    if (event.target !== node || event.ctrlKey || event.altKey || event.metaKey) return;
    // Some layouts need Shift to type "+" or "0".
    const name = event.key.length === 1 ? event.key.toLowerCase() : `${event.shiftKey ? "Shift+" : ""}${event.key}`;
    const action = memberOf(actions, name);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

// The first index below `length` that passes the test, or `length`. All later ones must pass too.
function firstIndex(length, passes) {
  let low = 0, high = length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function toggle(label, pressed, onChange) {
  const button = el("button", { ariaPressed: String(pressed) }, label);
  button.onclick = () => {
    button.ariaPressed = String((pressed = !pressed));
    onChange(pressed);
  };
  return button;
}

const SPELLINGS = { us: "µs", mib: "MiB", kib: "KiB", mhz: "MHz", pct: "%", gt: "GT" };

// "monitor_cpu_pct" becomes "Monitor CPU %".
function formatLabel(name) {
  const text = name.replaceAll("_", " ").replace(/\b(us|mib|kib|mhz|pct|gt)\b/g, (word) => SPELLINGS[word])
    .replace(/\b(os|[cg]pu|hud|pcie?|numa|v?ram|id|api|eu|[vpc]s|[vs]alu|[vs]mem|[lg]ds)\b/g, (word) => word.toUpperCase());
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// Flattens a nested object into [label, text] rows.
function factRows(value, path = []) {
  if (value == null) return [];
  if (typeof value !== "object") return [[formatLabel(path.join(" ")), String(value)]];
  return Object.entries(value).flatMap(([name, member]) => factRows(member, [...path, name]));
}

const keyValueTable = (rows) =>
  el("table.facts", {}, el("tbody", {}, rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell))))));

function factsCard(title, facts) {
  const rows = factRows(facts);
  return rows.length > 0 && card(title, null, keyValueTable(rows));
}
