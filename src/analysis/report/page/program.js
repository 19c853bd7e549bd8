// The whole program: a row of steps for each engine, and the time by kind of step.

function engineRows(program) {
  const seriesOf = (kind) => (kind === "Kernel" ? 0 : kind.match(/Page faults|Prefetch/) ? 2 : 1);
  const mark = ([kind, start, length]) =>
    svg(
      "rect",
      { class: `series-${seriesOf(program.kinds[kind].label)}`, x: start, width: length, height: 1 },
      svg("title", {}, program.kinds[kind].label),
    );
  const row = ({ label, steps }) =>
    html(
      "div",
      { class: "engine" },
      label,
      svg(
        "svg",
        { viewBox: "0 0 100 1", preserveAspectRatio: "none", role: "img", "aria-label": label },
        steps.map(mark),
      ),
    );
  const sample = (series) => svg("rect", { class: `series-${series}`, width: 28, height: 12 });
  return [...program.engines.map(row), legend(["kernels", "copies", "migration"], sample)];
}

// The terminal's sentence, with the page's spelling of microseconds.
function programTime(program) {
  return program.time.replaceAll(" us", " \u00b5s");
}

function programSection(program) {
  const shares = program.kinds.map(({ label, count, microseconds, bytes, percent }) => {
    const size = bytes > 0 ? `, ${formatBytes(bytes)}` : "";
    return { label: `${label} (${withThousands(count)}): ${formatTime(microseconds)}${size}`, percent };
  });
  return html(
    "section",
    { id: "program" },
    html("h2", {}, "The whole program"),
    html("p", {}, `${programTime(program)}.`),
    noteList(program.notes),
    html("h3", {}, "The engines over time"),
    engineRows(program),
    shareList("Where the program's time went", shares, shares.length),
  );
}
