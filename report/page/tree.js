// How many rows a list shows at first, and adds on each click of its "more" button.
const TREE_PAGE_SIZE = 200;

const TREE_ORDERS = [
  ["Node", (a, b) => a.id - b.id],
  ["Name", (a, b) => a.name.localeCompare(b.name)],
  ["Draws", (a, b) => b.draw_count - a.draw_count],
  ["GPU ms", (a, b) => (b.gpu_ms ?? -1) - (a.gpu_ms ?? -1)],
];

function shareBar(node) {
  const bar = el("span.bar");
  bar.style.setProperty("--key", `var(${nodeColour(node)})`);
  bar.style.setProperty("--share", `${clamp(node.share_pct ?? 0, 0, 100)}%`);
  return [bar, node.share_pct === null ? "–" : `${fixed(node.share_pct, 1)}%`];
}

// The frame's nodes as a tree, or as a flat list by type. A large tree starts with its passes and
// deep nodes collapsed.
function treeCard(roots, nodes, selection) {
  const views = [["Tree", null], ["Passes", ["pass", "dispatch", "commands"]], ["Labels", ["label"]], ["Draws", ["draw"]]];
  const open = new Set(nodes.filter((node) => nodes.length < 40 || (node.type !== "pass" && node.depth < 3)));
  const limits = new Map(), body = el("tbody");
  let order = TREE_ORDERS[0], view = views[0];

  function rowOf(node, flat) {
    const fold = el("button.fold", { ariaExpanded: String(open.has(node)), ariaLabel: "Show what it holds" });
    fold.style.visibility = node.children.length ? "" : "hidden";
    fold.onclick = () => open.delete(node) || open.add(node);
    const name = el("td.name", {}, !flat && fold, key(nodeColour(node)),
      flat && el("span.soft", {}, node.within.map((label) => `${label} › `)), node.name);
    name.style.paddingLeft = `${flat ? 10 : node.depth * 16}px`;
    const row = el("tr", { ariaSelected: String(node === selection.node), title: node.reason ?? "" },
      el("td.number.soft", {}, String(node.id)), name, el("td.number", {}, node.draw_count ? fixed(node.draw_count, 0) : ""),
      el("td.number", {}, fixed(node.gpu_ms, 3)), el("td.number.share", {}, shareBar(node)));
    onActivate(row, () => selection.choose(node));
    return row;
  }

  function rowsOf(list, owner, flat) {
    const sorted = [...list].sort(order[1]);
    const limit = limits.get(owner) ?? TREE_PAGE_SIZE;
    const more = el("button", {}, `${fixed(list.length - limit, 0)} more`);
    more.onclick = () => {
      limits.set(owner, limit + TREE_PAGE_SIZE);
      render();
    };
    const leadsToSelection = (node) => node === selection.node || selection.node?.ancestors.includes(node);
    return [
      sorted.filter((node, index) => index < limit || leadsToSelection(node))
        .map((node) => [rowOf(node, flat), !flat && open.has(node) && rowsOf(node.children, node, false)]),
      list.length > limit && el("tr", {}, el("td"), el("td", { colSpan: 4 }, more)),
    ];
  }

  function render() {
    const hadFocus = body.contains(document.activeElement), [, types] = view;
    fill(body, rowsOf(types ? nodes.filter((node) => types.includes(node.type)) : roots, view, Boolean(types)));
    headers.forEach((header, index) => (header.ariaPressed = String(TREE_ORDERS[index] === order)));
    tabs.forEach((tab, index) => (tab.ariaPressed = String(views[index] === view)));
    if (hadFocus) body.querySelector("[aria-selected=true]")?.focus({ preventScroll: true });
  }

  const choiceButton = (label, apply) => el("button", { onclick: () => { apply(); render(); } }, label);
  const headers = TREE_ORDERS.map((one) => choiceButton(one[0], () => (order = one)));
  const tabs = views.map((one) => choiceButton(one[0], () => {
    view = one;
    order = one[1] ? TREE_ORDERS.at(-1) : TREE_ORDERS[0];
  }));
  const scroller = el("div.scroll.tree", {}, el("table", {},
    el("thead", {}, el("tr", {}, headers.map((header, index) => el(index === 1 ? "th" : "th.number", {}, header)), el("th.number", {}, "Share"))),
    body));
  selection.listeners.push((node) => {
    node.ancestors.forEach((ancestor) => open.add(ancestor));
    render();
    const row = body.querySelector("[aria-selected=true]");
    if (row) scroller.scrollTop = clamp(scroller.scrollTop, row.offsetTop + 40 - scroller.clientHeight, row.offsetTop - 40);
  });
  render();
  return card("Work", el("div.buttons", {}, tabs), scroller);
}
