// The whole program: its steps over time by engine and by stream, and the time by kind of step.

// A row for each engine or stream. Steps that overlap are in different lanes of their row.
function trackRows(program, tracks) {
  const row = ({ label, lanes }) => {
    const drawn = div("lanes", lanes.map(parseSvg));
    drawn.style.setProperty("--lane", `${Math.max(2, Math.min(20, Math.floor(120 / lanes.length)))}px`);
    return div("engine", label, drawn);
  };
  const ticks = program.ticks.map((time) => html("span", {}, withMicro(time)));
  return [...tracks.map(row), div("engine quiet", html("span", {}), div("ticks", ticks))];
}

function trackLegend() {
  const key = (name, kind) => html("span", { class: "key" }, html("span", { class: `swatch ${kind}` }), name);
  return div("controls quiet", [
    ["kernels", "copies", "migration"].map((name, series) => key(name, `series-${series}`)),
    key("launch overhead or gap", "series-0 launching"),
  ]);
}

function streamRows(program) {
  const more = program.streamsLeftOut;
  return [
    html("h3", {}, "The streams over time"),
    trackRows(program, program.streams),
    more > 0 && quietText(`And ${withThousands(more)} more, which the file of --timeline shows.`),
  ];
}

function programOverTime(program) {
  return [
    html("h3", {}, "The engines over time"),
    trackRows(program, program.engines),
    program.streams.length > 0 && streamRows(program),
    trackLegend(),
    shareList("The share of the program's time in which each kind of step is under way", program.kinds),
  ];
}

function programSection(program) {
  const [whole, ...details] = program.summary;
  return html(
    "section",
    { id: "program" },
    html("h2", {}, "The whole program"),
    html("p", {}, `${withMicro(whole.text)}.`),
    details.map(({ label, text }) => labelled(`${label}:`, `${withMicro(text)}.`)),
    noteList(program.notes),
    program.complete && programOverTime(program),
  );
}
