// What the report starts with: what to change and what it would save, or else what limits the run.

function remedyCard(remedy) {
  const links = [
    remedy.pc && launchLink("Show the instruction", remedy.kernel, remedy.pc),
    launchLink(`Show kernel ${remedy.kernel}`, remedy.kernel),
  ];
  return html(
    "li",
    { class: "remedy" },
    html("h3", {}, remedy.headline),
    html("p", { class: "saving" }, html("b", {}, "Saves "), withMicro(remedy.saving)),
    bar(remedy.percent),
    labelled("Change:", remedy.change),
    remedy.source && html("pre", {}, remedy.source),
    div("controls leads", links),
    labelled("Why:", remedy.finding),
    html("p", { class: "quiet" }, `Simulated: ${remedy.simulated}`),
  );
}

// An incomplete launch's time is unknown, and sorts as 0.
function describeLongest({ number, name, time }) {
  const which = run.complete ? "longest" : time[0] > 0 ? "longest complete" : "first";
  const subject = launches.length > 1 ? `The ${which} launch is kernel` : "Kernel";
  return `${subject} ${number} (${name.brief}). Time: ${withMicro(time[1])}.`;
}

function bottleneckCard(launch) {
  const panel = stored(launch.panel);
  return div(
    "remedy",
    html("h3", {}, `Bottleneck: ${launch.bottleneck}`),
    html("p", {}, panel.explanation),
    html("p", {}, describeLongest(launch)),
    panel.waste.map((sentence) => labelled("Wasted:", sentence)),
    launches.length > 1 && div("controls leads", launchLink(`Show kernel ${launch.number}`, launch.number)),
  );
}

// `advice` is null if none was asked for.
function adviceSection(advice, longest) {
  const hasRemedies = advice?.remedies.length > 0;
  const whyNone = advice
    ? "No change was found that would save much."
    : "This run did not look for what to change; --advice on does.";
  return html(
    "section",
    { id: "advice" },
    html("h2", {}, hasRemedies ? "What to change" : "What limits it"),
    hasRemedies
      ? html("ol", { class: "remedies" }, advice.remedies.map(remedyCard))
      : [bottleneckCard(longest), quietText(whyNone)],
    advice?.remark && quietText(advice.remark),
  );
}
