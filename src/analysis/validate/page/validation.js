const validation = pageData("validation");
const GROUPS = ["tuning", "held-out"];
// Unless a suite holds some kernels out, the groups' names mean nothing to the reader.
const hasGroups = "held-out" in validation.groups;

// A circle for a tuning kernel and a diamond for a held-out one, so that colour is not needed.
function point(series, x, y, title = "") {
  const shapes = ["m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0", "m0-6l6 6l-6 6l-6-6z"];
  const attributes = { class: `point series-${series}`, d: `M${x} ${y}${shapes[series]}` };
  return svg("path", attributes, title && svg("title", {}, title));
}

function scatter(key, rows, isRate) {
  const values = rows.flatMap((row) => [row.simulated, row.measured]);
  const axis = (title) => (isRate ? linearAxis(title, 100) : logarithmicAxis(title, values));
  const [across, up] = [axis("measured"), axis("simulated")];
  const [low, high] = [across.ticks[0], across.ticks.at(-1)];
  const drawMarks = (x, y) => [
    svg("path", { class: "line series-2", d: `M${x(low)} ${y(low)}L${x(high)} ${y(high)}` }),
    ...rows.map((row) =>
      point(
        GROUPS.indexOf(row.group),
        x(row.measured),
        y(row.simulated),
        `${row.label}: ${row.errorText}`,
      ),
    ),
  ];
  return chart(`${key}, simulated against measured`, 420, across, up, drawMarks);
}

function groupSummaries(key, unit) {
  return Object.entries(validation.groups)
    .filter(([, group]) => key in group.metrics)
    .map(([name, group]) => {
      const summary = group.metrics[key];
      const mean = `mean error ${summary.mean_error.toFixed(1)}${unit}`;
      const worst = `worst ${summary.worst_error.toFixed(1)}${unit}`;
      const where = summary.worst_error > 0 ? ` (${summary.worst_kernel})` : "";
      const text = `${summary.kernels} judged, ${mean}, ${worst}${where}`;
      return html("p", {}, hasGroups && html("b", {}, `${name}: `), text);
    });
}

function metricSection(key) {
  const isRate = key.endsWith("_rate");
  const unit = isRate ? " pt" : "%";
  const rows = validation.kernels
    .filter((kernel) => key in kernel.metrics)
    .map(({ label, group, metrics: { [key]: each } }) => {
      const errorText = `${each.error > 0 ? "+" : ""}${each.error.toFixed(1)}${unit}`;
      return { label, group, errorText, ...each };
    });
  const plotted = rows.filter(
    (row) => row.judged && (isRate || (row.simulated > 0 && row.measured > 0)),
  );
  const columns = [
    { title: "Kernel", value: (row) => row.label },
    {
      title: "Error",
      kind: "number",
      value: (row) => (row.judged ? Math.abs(row.error) : -1),
      text: (row) => (row.judged ? row.errorText : "not judged"),
    },
    {
      title: "Simulated",
      kind: "number",
      value: (row) => row.simulated,
      text: (row) => formatFigure(row.simulated),
    },
    {
      title: "Measured",
      kind: "number",
      value: (row) => row.measured,
      text: (row) => formatFigure(row.measured),
    },
    hasGroups && { title: "Group", value: (row) => row.group },
  ].filter(Boolean);
  const left = rows.length - plotted.length;
  const plot = html(
    "div",
    {},
    plotted.length > 0 && [
      scatter(key, plotted, isRate),
      hasGroups && legend(GROUPS, (series) => point(series, 14, 6)),
    ],
    left > 0 && html("p", { class: "quiet" }, `Not plotted, being zero or not judged: ${left}.`),
  );
  const table = sortableTable("Kernels", columns, rows, { sortBy: 1, descending: true });
  return [
    ...groupSummaries(key, unit),
    html("div", { class: "columns" }, plot, html("div", {}, table)),
  ];
}

function drawValidation() {
  const keys = [...new Set(validation.kernels.flatMap((kernel) => Object.keys(kernel.metrics)))];
  const shown = html("div");
  const show = () => shown.replaceChildren(...metricSection(choice.value));
  const choice = html(
    "select",
    { onchange: show },
    keys.map((key) => html("option", {}, key)),
  );
  const remarks = [...validation.failures, ...validation.warnings, ...validation.unpaired];
  fill(document.querySelector("main"), {}, [
    html(
      "h3",
      {},
      validation.passed ? "Within every tolerance" : "Out of tolerance: see below the plot",
    ),
    html("label", { class: "controls" }, "Metric", choice),
    shown,
    remarks.map((text) => html("p", { class: "alarm" }, text)),
  ]);
  show();
}

drawValidation();
