// The totals by kernel name and the list of launches, from the rows of launch_lists.cpp.

const names = run.names.map(([brief, whole, count, bottleneck, [time, dram, inherited], share]) => {
  return { brief, whole, count, bottleneck, time, dram, inherited, share };
});
// Overloads have the same brief name.
giveKeys(names, (name) => name.brief);

const launches = run.launches.map(([number, name, panel, bottleneck, [time, dram, inherited], [start, beside, overlap]]) => {
  return { number, name: names[name], panel, bottleneck, time, dram, inherited, start, beside, overlap };
});

// The first of them, if several are as long.
function longestOf(some) {
  return some.reduce((longest, launch) => (launch.time[0] > longest.time[0] ? launch : longest), some[0]);
}

const chosenName = () => names.find((name) => name.key === view.get("name"));

// The launches that the chosen name and the filter let through.
function listedLaunches() {
  const [chosen, matches] = [chosenName(), matcherOf(view.get("filter") ?? "")];
  const listed = new Set((chosen ? [chosen] : names).filter((name) => matches(name.brief)));
  return launches.filter((launch) => listed.has(launch.name));
}

// The launch that is shown and highlighted. It is one of those listed, unless none is.
function shownLaunch() {
  const listed = listedLaunches();
  const candidates = listed.length > 0 ? listed : launches;
  return candidates.find((launch) => String(launch.number) === view.get("kernel")) ?? longestOf(candidates);
}

// It lifts any filter that would hide the launch.
function launchLink(label, kernel, instruction = null) {
  return view.link(label, { name: null, filter: null, kernel, instruction });
}

function totalsSection() {
  const columns = [
    { title: "Kernel", kind: "name", value: (name) => name.key },
    numberColumn("Launches", (name) => name.count, withThousands),
    cellColumn("Time", (name) => name.time),
    ...cellColumnIfUsed("Share", names, (name) => name.share),
    ...cellColumnIfUsed("Inherited in L2", names, (name) => name.inherited),
    cellColumn("DRAM", (name) => name.dram),
    { title: "Bottleneck", value: (name) => name.bottleneck },
  ];
  const onChoose = (name) => view.goAndShow({ filter: null, kernel: null, instruction: null, name: name.key });
  const table = new SortableTable("Totals", columns, { sortBy: 2, descending: true, onChoose }).setRows(names);
  view.follow(chosenName, (name) => table.mark(name));
  const summary = html("p", {}, withMicro(run.summary), " Choose a name to list its launches.");
  return html("section", { id: "totals" }, html("h2", {}, "Totals by kernel name"), summary, table.element);
}

function launchColumns() {
  return [
    { title: "Launch", value: (launch) => launch.number },
    { title: "Kernel", kind: "name", value: (launch) => launch.name.key },
    cellColumn("Time", (launch) => launch.time),
    ...cellColumnIfUsed("Start", launches, (launch) => launch.start),
    ...cellColumnIfUsed("Beside kernels", launches, (launch) => launch.beside),
    ...cellColumnIfUsed("Inherited in L2", launches, (launch) => launch.inherited),
    cellColumn("DRAM", (launch) => launch.dram),
    { title: "Bottleneck", value: (launch) => launch.bottleneck },
  ];
}

function launchesSection() {
  const onChoose = (launch) => view.goAndShow({ instruction: null, kernel: launch.number });
  const table = new SortableTable("Launches", launchColumns(), { sortBy: 2, descending: true, onChoose });
  const heading = html("h2");
  const everyName = actionButton("List all names", () => view.go({ kernel: shownLaunch().number, name: null }));
  // A filter searches all names.
  const filter = filterField("Filter by name", { name: null });
  view.follow(
    () => `${view.get("name")}\n${view.get("filter")}`,
    () => {
      heading.textContent = chosenName() ? `Launches of ${chosenName().key}` : "Launches";
      everyName.hidden = !chosenName();
      table.setRows(listedLaunches()).mark(shownLaunch());
    },
  );
  view.follow(shownLaunch, (launch) => table.mark(launch));
  // Its id is the view's key, so that choosing a name scrolls here.
  return html("section", { id: "name" }, heading, div("controls", filter, everyName), table.element);
}
