// The most wasteful first, and then the costliest. Several may share a PC, and the first has it as its key.
function instructionRows(panel) {
  const costs = stored(panel.costs);
  const rows = stored(panel.listing).map(([pc, text, space, place, source, missingFile], index) => {
    const [time, runs, lanes, sectors = "", conflict = "", waste, cause, estimates = []] = costs[index];
    return { index, pc, text, space, place, source, missingFile, time, runs, lanes, sectors, conflict, waste, cause, estimates };
  });
  rows.sort((a, b) => (b.waste?.[0] ?? 0) - (a.waste?.[0] ?? 0) || b.time[0] - a.time[0]);
  giveKeys(rows, (row) => row.pc);
  return rows;
}

function instructionColumns() {
  const figure = (title, text) => numberColumn(title, (row) => parseFloat(text(row)) || 0, (_, row) => text(row));
  return [
    { title: "PC", kind: "mono", value: (row) => row.index, text: (row) => row.pc },
    cellColumn("Time", (row) => row.time),
    { title: "Instruction", kind: "mono code", value: (row) => row.text },
    cellColumn("Wasted", (row) => row.waste),
    figure("Sectors (best)", (row) => row.sectors),
    figure("Conflict", (row) => row.conflict),
    {
      title: "Source",
      kind: "mono source",
      value: (row) => row.place.replace(/\d+$/, (line) => line.padStart(10, "0")),
      text: (row) => `${row.place} ${row.source}`,
    },
  ];
}

function sourcesOption() {
  return html("code", {}, "--sources FOLDER");
}

// `parts` are the numbers of its pictures, with null for one that the page had no room for.
function pictureRemark(parts, command) {
  if (parts.length === 0) {
    return "It has no picture, as it has no recorded addresses.";
  }
  return [
    parts.includes(null) ? "This page has no room for more pictures." : "Below is the worst of its first executions.",
    command && [" To search all its executions: ", html("code", { class: "command" }, command)],
  ];
}

function instructionDetails(row, panel, number) {
  const parts = [...new Set(stored(panel.pictures)[`${row.pc} ${row.space}`])];
  const command = run.explainCommand && `${run.explainCommand} --kernel ${number} --pc ${row.pc}`;
  const pictures = html("div");
  // gpusim wrote this markup, and none of it comes from the trace's text.
  pictures.innerHTML = parts.filter((part) => part !== null).map(stored).join("");
  pictures.querySelectorAll(".explanation").forEach(addStepper);
  const missing = ["Its source file, ", html("code", {}, row.missingFile), ", was not found. Point at it with "];
  return [
    html("pre", {}, `${row.pc}  ${row.text}\n${row.place}  ${row.source}`.trim()),
    row.missingFile && html("p", { class: "missing" }, missing, sourcesOption(), "."),
    row.waste && labelled("Wasted:", `${row.waste[1]}. It ${row.cause}.`),
    html("p", {}, `Executions: ${row.runs}. Active lanes: ${row.lanes}. `, pictureRemark(parts, command)),
    estimateList(row.estimates),
    pictures,
  ];
}

// The table, and below it the chosen instruction. `show(key)` chooses one, or else the most wasteful.
function instructionSection(panel, number) {
  const rows = panel ? instructionRows(panel) : [];
  if (rows.length === 0) {
    return { elements: [], show() {} };
  }
  const details = html("div", { id: "instruction" });
  const onChoose = (row) => view.goAndShow({ kernel: number, instruction: row.key });
  const table = new SortableTable("Instructions", instructionColumns(), { sortBy: 1, descending: true, onChoose });
  table.setRows([...rows].sort((a, b) => a.index - b.index));
  return {
    elements: [
      html("h3", {}, "Instructions"),
      quietText("Choose a row to see its lanes, or a heading to sort. Arrow keys move between rows."),
      table.element,
      details,
    ],
    show(key) {
      const row = rows.find((each) => each.key === key) ?? rows[0];
      table.mark(row);
      details.replaceChildren(...instructionDetails(row, panel, number).filter(Boolean));
    },
  };
}
