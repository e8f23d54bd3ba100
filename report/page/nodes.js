// A capture's nodes, and the words and numbers that every card shows of them.
//
// A capture can have two clocks (see report/capture/node.h). A node's own times are undisturbed if
// it also has `captured_ms`; otherwise they are of the captured frame.
const NODE_COLOURS = new Map([["submit", "--wait"], ["label", "--series-3"], ["pass", "--series-0"],
  ["dispatch", "--series-1"], ["transfer", "--series-9"], ["draw", "--gpu"], ["commands", "--series-5"]]);

const nodeColour = (node) => NODE_COLOURS.get(node.type === "pipeline" ? node.children[0].type : node.type) ?? "--wait";
const isUndisturbed = (node) => node.captured_ms !== undefined;
const hasTwoTimes = (node) => isUndisturbed(node) && node.captured_ms !== node.gpu_ms;
const reasonOf = (node) => node.reason ?? "the capture has no time for it";
const isPassLike = (node) => ["pass", "dispatch", "commands"].includes(node.type) || (node.type === "transfer" && !node.pass);
const pluralOf = (count, one, many) => `${fixed(count, 0)} ${count === 1 ? one : many}`;
const pipelineName = (number, name) => name ?? `pipeline ${number}`;

// Returns the nodes in depth-first order, and adds to each its ancestors, enclosing labels
// (`within`), queue, depth, and the pass that it is or lies in.
function flatten(list, ancestors = [], nodes = []) {
  const within = ancestors.filter((node) => node.type === "label").map((node) => node.name);
  const parent = ancestors.at(-1);
  for (const node of list) {
    const { queue_family: family, queue_index: index } = node.details ?? {};
    nodes.push(Object.assign(node, {
      children: node.children ?? [], ancestors, within, depth: ancestors.length,
      queue: parent?.queue ?? (family == null ? node.name : `Queue ${family}.${index ?? 0}`),
      pass: node.type === "pass" ? node : parent?.pass,
    }));
    if (node.children.length) flatten(node.children, [...ancestors, node], nodes);
  }
  return nodes;
}

// The report's pipelines as nodes outside the tree, whose children are their draws and dispatches.
function groupByPipeline(pipelines, nodes) {
  const groups = new Map(pipelines.map((entry) => [entry.pipeline, {
    ...entry, type: "pipeline", id: null, name: pipelineName(entry.pipeline, entry.name),
    children: [], ancestors: [], within: [],
    reason: entry.untimed_count ? `${pluralOf(entry.untimed_count, "call has", "calls have")} no time` : null,
  }]));
  for (const node of nodes) {
    node.group = ["draw", "dispatch"].includes(node.type) ? groups.get(node.pipeline) : undefined;
    node.group?.children.push(node);
  }
  return [...groups.values()];
}

// What a call works with or on, in the game's words where it gave any.
const subjectOf = (node) => node.group?.name ?? (node.image_name ? `→ ${node.image_name}` : null);
const nameOf = (node) => [node.name, subjectOf(node) && el("span.subject", {}, ` ${subjectOf(node)}`)];
const pathOf = (node) => node.within.map((label) => `${label} › `).join("");

// A pipeline with untimed calls costs at least its sum. The mark refers to capturedTimesNote().
const timeOf = (node) => (node.gpu_ms == null ? missing(reasonOf(node))
  : [node.type === "pipeline" && node.untimed_count > 0 && "≥ ", fixed(node.gpu_ms, 3), node.slowed && el("span.slowed", {}, "*")]);

const whyNoShare = (node) => (node.gpu_ms == null ? reasonOf(node) : "the submits have no time to take a share of");

function shareBar(node) {
  const bar = el("span.bar");
  bar.style.setProperty("--key", `var(${nodeColour(node)})`);
  bar.style.setProperty("--share", `${clamp(node.share_pct ?? 0, 0, 100)}%`);
  return [bar, node.share_pct === null ? missing(whyNoShare(node)) : `${formatShare(node.share_pct, 1)}%`];
}

const incompleteNotice = ({ ranking }) => ranking && notice("unknown.incomplete", "Incomplete", ranking);
const capturedTimesNote = ({ captured_times: text }) => text && el("p.note", {}, `* ${text}`);
