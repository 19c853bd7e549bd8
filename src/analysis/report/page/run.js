// Names the source files that were not found, with the first few in the open.
function missingSources(files) {
  const MOST_IN_THE_OPEN = 3;
  const list = (some) => html("ul", {}, some.map((file) => html("li", { class: "mono" }, file)));
  const rest = files.slice(MOST_IN_THE_OPEN);
  const [subject, pronoun] = files.length > 1 ? ["These source files were", "their"] : ["This source file was", "its"];
  return html(
    "div",
    { id: "missing", class: "alarm" },
    html("p", {}, `${subject} not found, so the instructions have no source text:`),
    list(files.slice(0, MOST_IN_THE_OPEN)),
    rest.length > 0 && html("details", {}, html("summary", {}, `And ${withThousands(rest.length)} more`), list(rest)),
    html("p", {}, `Run again, and point at ${pronoun} folder or at the project's with `, sourcesOption(), "."),
  );
}

function programLink(program) {
  const link = view.link("The whole program", {}, "program");
  return html("p", {}, link, `${program.complete ? " takes" : ":"} ${withMicro(program.summary[0].text)}.`);
}

// The launch and the instruction that the view names.
function chosenKernel() {
  const holder = html("div", { id: "kernel" });
  let section;
  view.follow(shownLaunch, (launch) => {
    section = kernelSection(launch);
    holder.replaceChildren(section.element);
  });
  // An instruction that was chosen in another launch, which a filter now hides, is not this one's.
  const instruction = () => {
    const number = String(shownLaunch().number);
    return (view.get("kernel") ?? number) === number ? view.get("instruction") : null;
  };
  view.follow(
    () => `${shownLaunch().number} ${instruction()}`,
    () => section.showInstruction(instruction()),
  );
  return holder;
}

function drawRun() {
  const isAssumption = (note) => note.level === "assumption";
  const hasLaunches = launches.length > 0;
  fill(document.querySelector("main"), {}, [
    // A warning casts doubt on the advice, so it comes before it.
    noteList(run.notes.filter((note) => !isAssumption(note))),
    hasLaunches && adviceSection(run.advice, longestOf(launches)),
    noteList(run.notes.filter(isAssumption)),
    run.missingFiles.length > 0 && missingSources(run.missingFiles),
    run.sampled && labelled("Sampled:", run.sampled),
    run.program && hasLaunches && programLink(run.program),
    launches.length > 1 && [totalsSection(), launchesSection()],
    hasLaunches && chosenKernel(),
    run.program && programSection(run.program),
  ]);
}

drawRun();
