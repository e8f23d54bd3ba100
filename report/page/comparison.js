// The tables that set several runs side by side.
const gpuOf = (run) => run.description.device?.name ?? run.description.system?.gpu ?? null;
const driverOf = (run) => run.description.device?.driver ?? run.description.system?.driver ?? null;

// The part of the log that --from and --to chose, or null.
function partOf({ span }) {
  return span ? `from ${span.from_s == null ? "the start" : `${span.from_s} s`} to ${span.to_s == null ? "the end" : `${span.to_s} s`}` : null;
}

// Each run's whole name and ending, and the facts in which the runs differ.
function runsCard(runs) {
  const ending = (run) => run.ending && el(faultsOf(run).length ? "span.failed" : "span", {}, run.ending);
  const facts = [["Program", (run) => run.program], ["GPU", gpuOf], ["Driver", driverOf], ["Part", (run) => partOf(run) ?? "all"]]
    .filter(([, of]) => distinct(runs.map(of)).length > 1);
  if (runs.some(ending)) facts.push(["Ending", ending]);
  const node = table(["", ...facts.map(([label]) => label)], runs.map((run) =>
    [[runKey(run, run.name), run.baseline && el("span.note", {}, " baseline")],
      ...facts.map(([, of]) => of(run) || missing("the log does not record it"))]));
  node.classList.add("runs");
  return card("Runs", null, node);
}

// The columns of a comparison. Each has its `runs`, one or those of a mean; a mean follows the last
// of its runs. A mean also has value(figure), as the report computed it.
function comparedColumns({ runs, repeats }) {
  const baselines = runs.filter((run) => run.baseline);
  const means = (repeats ?? []).map(({ runs: names, changes }) => ({
    title: "Mean", changes, value: (name) => changes?.[name]?.value,
    // A log may be both a baseline and one of the new runs.
    runs: runs.filter((run) => names.includes(run.name) && run === runs.findLast(({ name }) => name === run.name)),
  })).filter((mean) => mean.runs.some((run) => !run.baseline));
  if (baselines.length > 1 && baselines.length < runs.length)
    means.push({ title: "Baseline mean", runs: baselines, value: (name) => runs.at(-1).changes?.[name]?.baseline });
  return runs.flatMap((run) => [{ runs: [run], changes: run.changes }, ...means.filter((mean) => mean.runs.at(-1) === run)]);
}

function columnHeader({ title, runs }) {
  const [run] = runs, numbers = runs.map((one) => one.number);
  const isRange = numbers.length > 2 && numbers.at(-1) - numbers[0] === numbers.length - 1;
  const note = title ? `of ${isRange ? `${numbers[0]}–${numbers.at(-1)}` : numbers.join(", ")}` : run.baseline && "baseline";
  return {
    label: title ? `${title} ${note}` : `${run.number}: ${run.shortName}${note ? ` (${note})` : ""}`,
    content: [title ? el("b", {}, title) : el("span", { title: run.name }, runKey(run, run.shortName)), note && el("span.line", {}, ` ${note}`)],
  };
}

// cellOf(column, row) gives a cell's content, and titleOf(row) that of the first in the row.
function comparisonTable(report, rows, titleOf, cellOf) {
  const shown = comparedColumns(report);
  const node = table(["", ...shown.map(columnHeader)], rows.map((row) => [titleOf(row), ...shown.map((column) => cellOf(column, row))]));
  for (const row of node.querySelectorAll("tr"))
    shown.forEach((column, index) => row.cells[index + 1].classList.toggle("mean", Boolean(column.title)));
  node.classList.add("comparison");
  node.classList.toggle("plain", !node.querySelector(".change"));
  return node;
}

function changeText(change, unit, decimals) {
  if (!change?.verdict) return null;
  const [size, suffix] = unit === "%" ? [change.difference, " points"] : [change.percent, "%"];
  const sign = Math.abs(size) < 0.05 ? "" : size > 0 ? "+" : "-";
  const amount = size != null && el("span", {}, `${sign}${fixed(Math.abs(size), 1)}${suffix} `);
  const style = ["better", "worse"].includes(change.verdict) ? change.verdict : "soft";
  return [el(`span.line.change.${style}`, {}, " ", amount, el("span", {}, change.verdict)),
    change.noise != null && el("span.line.note", {}, ` noise ±${fixed(change.noise, decimals)}`)];
}

function comparisonCard(report) {
  const { runs, figures } = report;
  const shown = figures.filter(({ name }) => isCompared(runs, name) && runs.some((run) => run[name] !== null));
  const cell = (column, { name, unit, decimals }) => {
    const mean = column.value?.(name);
    // The mean of whole counts is not whole.
    const value = !column.title ? figureOf(column.runs[0], name, decimals)
      : mean == null ? missing("the mean needs this figure from each of its runs")
      : fixed(mean, Number.isInteger(mean) ? decimals : Math.max(decimals, 1));
    return [value, changeText(column.changes?.[name], unit, decimals)];
  };
  const against = runs.filter((run) => run.baseline).length > 1 ? "the mean of the baselines" : "the baseline";
  return card("Side by side", null, comparisonTable(report, shown, ({ label, unit }) => [label, " ", el("span.note", {}, unit)], cell),
    el("p.note", {}, runs.some((run) => run.baseline) && `Changes are from ${against}, and noise is in the figure's unit. `,
      report.repeats?.length > 0 && "Budgets judge repeated runs by their mean. ", "A low is the slowest frames divided by their time."));
}

function meansCard(report) {
  const { runs } = report;
  const names = distinct(runs.flatMap((run) => Object.keys(run.metrics)))
    .filter((name) => isCompared(runs, name) && kindOf(runs, name) === "plain");
  const cell = (column, name) => {
    const means = column.runs.map((run) => memberOf(run.metrics, name)?.mean ?? null);
    if (!means.includes(null)) return formatRounded(means.reduce((sum, mean) => sum + mean) / means.length);
    if (column.title) return missing("the mean needs this column from each of its runs");
    const absent = memberOf(column.runs[0].unavailable, name);
    return missing(absent ? absent.reason ?? "empty in every row" : "the log has no numbers for this column");
  };
  return names.length > 0 &&
    card("Means", null, comparisonTable(report, names, (name) => metricTitle(runs.find((run) => seriesOf(run, name)) ?? runs[0], name), cell));
}
