// One launch, from the panel that kernel_panel.cpp has stored.

function panelOf(launch) {
  const panel = stored(launch.panel);
  return { ...panel, figures: "figures" in panel ? stored(panel.figures) : null };
}

function headlineFacts(launch, [cycles, instructions, occupancy]) {
  return factList([
    ["Time", withMicro(launch.time[1])],
    ["Cycles", cycles],
    ["Warp instructions", instructions],
    occupancy && ["Occupancy", occupancy],
  ]);
}

function kernelSentences(launch, panel) {
  const { inherited, links, occupancy } = panel.figures ?? {};
  const sentence = (label, text) => text && labelled(label, `${text}.`);
  return [
    labelled("Bottleneck:", `${launch.bottleneck}. ${panel.explanation}`),
    panel.waste.map((text) => labelled("Wasted:", text)),
    sentence("Overlap:", launch.overlap),
    sentence("Inherited:", inherited),
    sentence("Links:", links),
    sentence("Launch:", panel.launch),
    sentence("Occupancy:", occupancy),
  ];
}

// Says what a page of very many launches has left out of this one, and where to find it.
function omissions(launch, panel) {
  const longest = longestOf(launches.filter((each) => each.name === launch.name));
  const hasLongest = longest !== launch && stored(longest.panel).instructions;
  const missing = panel.figures ? "charts or instructions" : "diagram, charts or instructions";
  return html(
    "p",
    { class: "alarm omitted" },
    `So that it opens quickly, this page has no ${missing} for this launch. `,
    hasLongest && [launchLink(`Kernel ${longest.number}`, longest.number), ", the longest of its name, has them. "],
    ["For a report of this one alone, add ", html("code", {}, `--kernel ${launch.number}`), "."],
  );
}

function kernelFigures(figures, roofline) {
  const shares = figures.stalls.length > 0 && [
    shareList("Use of peak", figures.resources),
    shareList("Where the warps' time went", figures.stalls),
  ];
  return [
    div(
      "columns",
      html("div", {}, html("h3", {}, "Where the bytes went"), hierarchy(figures.diagram)),
      shares && html("div", {}, shares),
    ),
    figures.linkBytes && linkTable(figures.linkBytes),
    energySection(figures.energy, roofline),
  ];
}

function timeCharts(charts) {
  return [
    div("columns timelines", charts.overTime.map(storedChart)),
    charts.haveLevelParts && quietText("In the charts over time, skipped work is drawn level, at its estimated rates."),
  ];
}

// `showInstruction(key)` chooses among its instructions.
function kernelSection(launch) {
  const panel = panelOf(launch);
  const { brief, whole } = launch.name;
  const instructions = instructionSection(panel.instructions, launch.number);
  const element = html(
    "section",
    {},
    html("h2", {}, `Kernel ${launch.number}: ${brief}`),
    whole !== brief && html("p", { class: "quiet mono" }, whole),
    headlineFacts(launch, panel.headlines),
    panel.sampled && labelled("Sampled:", `${panel.sampled}.`),
    panel.figures && estimateList(panel.figures.estimates),
    kernelSentences(launch, panel),
    noteList(panel.notes),
    !panel.instructions && omissions(launch, panel),
    panel.figures && kernelFigures(panel.figures, panel.charts?.roofline),
    panel.charts && timeCharts(panel.charts),
    instructions.elements,
  );
  return { element, showInstruction: instructions.show };
}
