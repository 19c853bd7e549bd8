const BUSY_PERCENT = 60;

// What each partition sent to each other.
function linkTable(cells) {
  const partitions = [...cells.keys()];
  const columns = [
    { title: "From partition", value: (from) => from },
    ...partitions.map((to) => cellColumn(`To ${to}`, (from) => from !== to && cells[from][to])),
  ];
  const title = "Traffic between partitions";
  return html("div", {}, html("h3", {}, title), sortableTable(title, columns, partitions));
}

// The memory system from the warps down to DRAM, as memory_diagram.cpp has worded it.
function hierarchy(diagram) {
  // A line does not break between a number and its unit.
  const lines = (texts) => texts.map((text) => html("div", {}, text.replaceAll(/(?<=\d) (?=\w{0,2}B\b)/g, "\u00a0")));
  const box = (name, facts) => div("part", html("b", {}, name), lines(facts));

  function link(traffic, use) {
    if (traffic.length === 0) {
      return div("link unused", "unused");
    }
    const kind = use?.[0] >= BUSY_PERCENT ? "link busy" : "link";
    return div(kind, lines(traffic), use && [lines([`${use[1]} of peak`]), bar(use[0])]);
  }

  const part = ([name, facts, traffic, use]) =>
    html("div", { class: "stage", "data-part": name }, link(traffic, use), box(name, facts));
  return div(
    "hierarchy",
    box("Warps and registers", [diagram.warps.join(", ")]),
    div("level", diagram.inSm.map(part)),
    diagram.below.map(part),
  );
}
