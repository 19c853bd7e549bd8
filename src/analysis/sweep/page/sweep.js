const sweep = pageData("sweep");
const USUAL_PLOT_WIDTH = 640;
const SECTIONS = {
  speedup: "Speed-up",
  bars: "Against the baseline",
  heat: "Heat map",
  bottleneck: "Bottleneck",
  metric: "Metrics",
};

const asFigure = (value) => (value === null ? "unknown" : formatFigure(value));
const asSpeedup = (value) => (value === null ? "-" : `${value.toFixed(2)}×`);

function withDoubt(speedup) {
  const mayBeNone = isEstimate(speedup) && speedup[1] <= 1 && speedup[2] >= 1;
  return withRange(speedup, asSpeedup) + (mayBeNone ? ", maybe no change" : "");
}

function save(plot) {
  const href = URL.createObjectURL(new Blob([plot.svg], { type: "image/svg+xml" }));
  html("a", { href, download: plot.file }).click();
}

function plotSection(kind) {
  const plots = sweep.plots.filter((plot) => plot.kind === kind);
  if (plots.length === 0) {
    return null;
  }
  const title = SECTIONS[kind];
  const frame = html("div", { class: "plot scroll", tabindex: 0, "aria-label": title });
  // A plot goes by its file's name, which no other plot has.
  const option = (plot) => html("option", { value: plot.file.replace(/\.svg$/, "") }, plot.label);
  const choice = view.bind(html("select", { "aria-label": `${title}: plot` }, plots.map(option)), kind);
  const chosen = () => plots[choice.selectedIndex];
  const saver = html("button", { type: "button", onclick: () => save(chosen()) }, "Save SVG");
  const section = html(
    "section",
    { id: kind },
    html("div", { class: "controls" }, html("h2", {}, title), plots.length > 1 && choice, saver),
    frame,
  );

  function show(plot) {
    const chart = chartElement(plot.svg);
    const width = Number(chart.getAttribute("width"));
    // A wide chart scrolls sideways, rather than shrink until it cannot be read.
    chart.style.minWidth = width > USUAL_PLOT_WIDTH ? `${0.8 * width}px` : "";
    frame.replaceChildren(chart);
    section.classList.toggle("wide", width > USUAL_PLOT_WIDTH);
  }

  view.follow(chosen, show);
  return section;
}

function headlines() {
  const ranked = sweep.points
    .filter((point) => point.speedup !== null)
    .sort((first, second) => valueIn(first.speedup) - valueIn(second.speedup));
  const mean = sweep.traces > 1 ? ", geometric mean" : "";
  const extreme = (term, point) =>
    ranked.length > 1 && [term + mean, withDoubt(point.speedup), point.name];
  return factList([
    ["Points", withThousands(sweep.points.length), sweep.axes.map((a) => a.name).join(" × ")],
    ["Traces", withThousands(sweep.traces)],
    extreme("Fastest", ranked.at(-1)),
    extreme("Slowest", ranked[0]),
  ]);
}

function list(lines) {
  const items = lines.map((line) => html("li", {}, line));
  return html("ul", { class: "findings scroll", tabindex: 0 }, items);
}

function movesSection() {
  return html(
    "section",
    { id: "moves" },
    html("div", { class: "controls" }, html("h2", {}, "Where the bottleneck moves")),
    sweep.axes.length > 1 && quietText("As each key changes. A key that is not named is at the baseline."),
    sweep.moves.length > 0 ? list(sweep.moves) : quietText("No trace has a different bottleneck at another point."),
  );
}

function runColumns() {
  const axisColumn = (axis, place) => {
    const level = (run) => axis.levels[sweep.points[run.point].levels[place]];
    return { title: axis.name, value: (run) => level(run).rank, text: (run) => level(run).label };
  };
  return [
    { title: "Trace", value: (run) => run.trace },
    ...sweep.axes.map(axisColumn),
    numberColumn("Speed-up", (run) => valueIn(run.speedup), (_, run) => withDoubt(run.speedup)),
    figureColumn("Time, µs", (run) => run.time, asFigure),
    figureColumn("Energy, µJ", (run) => run.energy, asFigure),
    { title: "Bottleneck", value: (run) => run.bottleneck || "INCOMPLETE" },
    ...sweep.metrics.map((title, index) => figureColumn(title, (run) => run.values[index], asFigure, withRange)),
  ];
}

function runsSection() {
  const search = filterField("Filter the runs");
  const table = new SortableTable("Runs", runColumns());
  const show = (filter) => {
    const matches = matcherOf(filter);
    table.setRows(sweep.runs.filter((run) => matches(`${run.trace} ${sweep.points[run.point].name} ${run.bottleneck}`)));
  };
  view.follow(() => search.value, show);
  const heading = html("div", { class: "controls" }, html("h2", {}, "Every run"), search);
  return html("section", { id: "runs" }, heading, table.element);
}

function drawSweep() {
  const alarms = [sweep.unvalidated, ...sweep.warnings].filter(Boolean);
  const sections = [...Object.keys(SECTIONS).map(plotSection), sweep.plots[0] && movesSection()];
  const leftOut = `Runs that are left out: ${withThousands(sweep.problems.length)}`;
  fill(document.querySelector("main"), {}, [
    alarms.map(alarmText),
    sweep.problems.length > 0 && html("div", { class: "alarm" }, leftOut, list(sweep.problems)),
    sweep.sampled && quietText(`Sampled: ${sweep.sampled}`),
    headlines(),
    html("div", { class: "columns" }, sections),
    runsSection(),
  ]);
}

drawSweep();
