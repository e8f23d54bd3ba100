// How many rows a list shows at first, and adds each time that its "more" row is chosen.
const TREE_PAGE_SIZE = 200;

// The columns: what each sorts by, and in which direction at first.
const TREE_ORDERS = [
  { label: "Node", of: (node) => node.id, sign: 1 },
  { label: "Name", of: (node) => node.name, sign: 1 },
  { label: "Draws", of: (node) => node.draw_count, sign: -1 },
  { label: "GPU ms", of: (node) => node.gpu_ms, sign: -1 },
  { label: "Share", of: (node) => node.share_pct, sign: -1 },
];

const nameOrder = new Intl.Collator("en", { numeric: true });

// Unknown values come last in both directions.
const compareNodes = (order, sign) => (one, other) => {
  const [a, b] = [order.of(one), order.of(other)];
  if (a == null || b == null) return (a == null) - (b == null);
  return sign * (typeof a === "string" ? nameOrder.compare(a, b) : a - b);
};

// The frame's nodes as a tree, as a flat list by type, or grouped by pipeline. A large tree starts
// with its passes and deep nodes collapsed. The rows are one stop for Tab, as there may be thousands.
function treeCard(roots, nodes, pipelines, selection, remarks) {
  const ofType = (type) => nodes.filter((node) => node.type === type);
  // A view that folds knows the rows above a node. `levels` is how many rows deep it goes.
  const views = [
    { label: "Tree", list: roots, levels: Infinity, above: (node) => node.ancestors },
    { label: "Passes", list: nodes.filter(isPassLike) }, { label: "Labels", list: ofType("label") },
    { label: "Pipelines", list: pipelines, levels: 2, above: (node) => (node.group ? [node.group] : []) },
    { label: "Draws", list: ofType("draw") }, { label: "Transfers", list: ofType("transfer") },
  ].filter((one, index) => index === 0 || one.list.length).map((one) => ({ levels: 1, above: () => [], ...one }));
  const open = new Set(nodes.filter((node) => nodes.length < 40 || (node.type !== "pass" && node.depth < 3)));
  const limits = new Map(), sortedLists = new Map(), rowByNode = new Map(), body = el("tbody");
  let order = TREE_ORDERS[0], sign = order.sign, view = views[0];

  const setTabStop = (stop) => [...body.rows].forEach((row) => (row.tabIndex = row === stop ? 0 : -1));
  body.addEventListener("focusin", (event) => setTabStop(event.target.closest("tr")));

  function setOpen(node, isOpen) {
    if (isOpen) open.add(node);
    else open.delete(node);
    render(node);
  }

  function rowOf(node, depth) {
    const flat = view.levels === 1, canFold = depth + 1 < view.levels && node.children.length > 0;
    const fold = el("button.fold", { tabIndex: -1, ariaExpanded: String(open.has(node)), ariaLabel: "Show what it holds" });
    fold.style.visibility = canFold ? "" : "hidden";
    fold.onclick = (event) => {
      event.stopPropagation();
      setOpen(node, !open.has(node));
    };
    const name = el("td.name", {}, el("div", {}, !flat && fold, key(nodeColour(node)),
      el("span", {}, view.list !== roots && el("span.soft", {}, pathOf(node)), view.list === pipelines ? node.name : nameOf(node))));
    name.style.setProperty("--depth", depth);
    if (node.share_pct === null) name.dataset.reason = `Unknown: ${whyNoShare(node)}`;
    const row = el("tr", { ariaSelected: String(node === selection.node) },
      el("td.number.soft", {}, String(node.id ?? "")), name, el("td.number", {}, node.draw_count ? fixed(node.draw_count, 0) : ""),
      el("td.number", {}, timeOf(node)), el("td.number.share", {}, shareBar(node)));
    onChoose(row, () => selection.choose(node));
    if (!flat) onKeys(row, {
      ArrowLeft: () => (canFold && open.has(node) ? setOpen(node, false) : rowByNode.get(view.above(node).at(-1))?.focus()),
      ArrowRight: () => canFold && (open.has(node) ? row.nextElementSibling.focus() : setOpen(node, true)),
    });
    rowByNode.set(node, row);
    return row;
  }

  function rowsOf(list, depth) {
    if (!sortedLists.has(list)) sortedLists.set(list, [...list].sort(compareNodes(order, sign)));
    const sorted = sortedLists.get(list), limit = limits.get(list) ?? TREE_PAGE_SIZE;
    const toSelection = selection.node && [...view.above(selection.node), selection.node][depth];
    const shown = sorted.filter((node, index) => index < limit || node === toSelection);
    const more = el("tr.more", {}, el("td", { colSpan: 5 }, `Show more of the other ${fixed(list.length - shown.length, 0)}`));
    onChoose(more, () => {
      limits.set(list, limit + TREE_PAGE_SIZE);
      render(sorted[limit]);
    });
    return [shown.map((node) => [rowOf(node, depth), depth + 1 < view.levels && open.has(node) && rowsOf(node.children, depth + 1)]),
      shown.length < list.length && more];
  }

  // If the rows had the focus, that of `current` gets it.
  function render(current) {
    const hadFocus = body.contains(document.activeElement);
    rowByNode.clear();
    fill(body, rowsOf(view.list, 0));
    headers.forEach((header, index) => (header.ariaSort = TREE_ORDERS[index] !== order ? null : sign > 0 ? "ascending" : "descending"));
    tabs.forEach((tab, index) => (tab.ariaPressed = String(views[index] === view)));
    setTabStop(rowByNode.get(current) ?? body.rows[0]);
    if (hadFocus) rowByNode.get(current)?.focus({ preventScroll: true });
  }

  function sortBy(newOrder, newSign) {
    [order, sign] = [newOrder, newSign];
    sortedLists.clear();
    rowByNode.clear();
  }

  function setView(newView) {
    view = newView;
    const first = TREE_ORDERS.find(({ label }) => label === (view.list === roots ? "Node" : "GPU ms"));
    sortBy(first, first.sign);
  }

  // Marks the chosen node's row, and scrolls to it. The rows are built anew only if it has none.
  function reveal(node) {
    if (rowByNode.has(node)) {
      body.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
      rowByNode.get(node).ariaSelected = "true";
      setTabStop(rowByNode.get(node));
    } else {
      view.above(node).forEach((above) => open.add(above));
      render(node);
    }
    const row = rowByNode.get(node);
    if (row) scroller.scrollTop = clamp(scroller.scrollTop, row.offsetTop + row.offsetHeight - scroller.clientHeight, row.offsetTop - 40);
  }

  const choiceButton = (label, apply) => el("button", { onclick: () => { apply(); render(selection.node); } }, label);
  const headers = TREE_ORDERS.map((one, index) =>
    el(index === 1 ? "th" : "th.number", {}, choiceButton(one.label, () => sortBy(one, one === order ? -sign : one.sign))));
  const tabs = views.map((one) => choiceButton(one.label, () => setView(one)));
  const scroller = el("div.tree", {}, el("table", {}, el("thead", {}, el("tr", {}, headers)), body));
  selection.listeners.push((node) => {
    if (node.type === "pipeline" && view.list !== pipelines) setView(views.find((one) => one.list === pipelines));
    reveal(node);
  });
  render(null);
  return card("Work", el("div.buttons", {}, tabs), incompleteNotice(remarks), scroller, capturedTimesNote(remarks));
}
