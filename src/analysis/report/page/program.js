// The whole program: a row of steps for each engine, and the time by kind of step.

function engineRows(program) {
  const row = ({ label, svg }) => div("engine", label, parseSvg(svg));
  const key = (name, series) => [html("span", { class: `swatch series-${series}` }), name];
  const legend = ["kernels", "copies", "migration"].flatMap(key);
  return [...program.engines.map(row), div("controls quiet", legend)];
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
