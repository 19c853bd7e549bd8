// Lays out the forms of page_cells.hpp. A cell is a number, by which it sorts, and its text.

// A text of the terminal's, with the page's spelling of microseconds.
function withMicro(text) {
  return text.replaceAll(/(?<=\d) us\b/g, " \u00b5s");
}

function labelled(label, text) {
  return html("p", {}, html("b", {}, `${label} `), text);
}

function noteList(notes) {
  const labels = { assumption: "Note", warning: "Warning", incomplete: "INCOMPLETE" };
  const draw = ({ level, text }) => (level === "assumption" ? quietText : alarmText)(`${labels[level]}: ${text}`);
  return notes.map(draw);
}

// `cell(row)` may give nothing.
function cellColumn(title, cell) {
  return numberColumn(title, (row) => cell(row)?.[0] ?? 0, (_, row) => withMicro(cell(row)?.[1] ?? ""));
}

// The same, if any of the rows has a figure above 0 in it.
function cellColumnIfUsed(title, rows, cell) {
  return rows.some((row) => cell(row)?.[0] > 0) ? [cellColumn(title, cell)] : [];
}

function bar(percent) {
  return div("bar", html("div", { style: `width:${Math.min(100, percent)}%` }));
}

function shareList(title, shares) {
  const row = ([label, [percent, text]]) =>
    div("share", html("span", { class: "number" }, text), bar(percent), withMicro(label));
  return [html("h3", {}, title), ...shares.map(row)];
}

function estimateList(estimates) {
  const end = (title, place) => numberColumn(title, (row) => row[place]);
  const columns = [{ title: "Metric", kind: "mono", value: ([key]) => key }, end("Estimate", 1), end("From", 2), end("To", 3)];
  const summary = html("summary", {}, `The intervals of its ${estimates.length} estimated metrics`);
  return estimates.length > 0 && html("details", { class: "estimates" }, summary, sortableTable("Estimates", columns, estimates));
}
