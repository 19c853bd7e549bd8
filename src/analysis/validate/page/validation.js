const validation = pageData("validation");
const plots = pageData("plots");
// Unless a suite holds some kernels out, the groups' names mean nothing to the reader.
const hasGroups = "held-out" in validation.groups;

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
  const unit = plots[key].errorUnit;
  const rows = validation.kernels
    .filter((kernel) => key in kernel.metrics)
    .map(({ label, group, metrics }) => ({ label, group, ...metrics[key] }));
  const asError = (_, { judged, error }) =>
    judged ? `${error > 0 ? "+" : ""}${error.toFixed(1)}${unit}` : "not judged";
  const columns = [
    { title: "Kernel", value: (row) => row.label },
    numberColumn("Error", (row) => (row.judged ? Math.abs(row.error) : -1), asError),
    numberColumn("Simulated", (row) => row.simulated),
    numberColumn("Measured", (row) => row.measured),
    hasGroups && { title: "Group", value: (row) => row.group },
  ].filter(Boolean);
  const left = rows.filter((row) => !row.judged).length;
  const plot = html(
    "div",
    { class: "plot" },
    left < rows.length && chartElement(plots[key].svg),
    left > 0 && quietText(`Not judged, and so not plotted: ${left}.`),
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
  const choice = view.bind(html("select", {}, keys.map((key) => html("option", {}, key))), "metric");
  view.follow(
    () => choice.value,
    (key) => shown.replaceChildren(...metricSection(key)),
  );
  const verdict = validation.passed
    ? "Within every tolerance"
    : "Out of tolerance: see below the plot";
  const remarks = [...validation.failures, ...validation.warnings, ...validation.unpaired];
  fill(document.querySelector("main"), {}, [
    html("h3", {}, verdict),
    html("label", { class: "controls" }, "Metric", choice),
    shown,
    remarks.map(alarmText),
  ]);
}

drawValidation();
