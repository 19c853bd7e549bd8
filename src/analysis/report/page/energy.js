// `chart` is the roofline, if there is one.
function energySection(panel, chart) {
  const roofline = panel.roofline && [
    html("h3", {}, "Roofline"),
    html("p", {}, `${panel.roofline}.`),
    chart && storedChart(chart),
  ];
  const energy = panel.energy && [
    html("h3", {}, "Energy"),
    html("p", {}, `${panel.energy.replace(" uJ", " \u00b5J")}.`),
    shareList("By level", panel.levels),
    shareList("By instruction, without the static part", panel.classes),
  ];
  return div("columns energy", [roofline, energy].filter(Boolean).map((parts) => html("div", {}, parts)));
}
