const ROWS_AT_A_TIME = 300;

// The rows are one stop for the Tab key, however many there are.
function moveBetweenRows(event) {
  const row = event.target.closest("tr");
  const next = { ArrowUp: row.previousSibling, ArrowDown: row.nextSibling }[event.key];
  if (next) {
    event.preventDefault();
    event.target.tabIndex = -1;
    next.querySelector("button").tabIndex = 0;
    next.querySelector("button").focus();
  }
}

// A column of numbers. `format(value, row)` gives the text of a cell.
function numberColumn(title, value, format = formatFigure) {
  return { title, kind: "number", value, text: (row) => format(value(row), row) };
}

// The same for figures that may be estimates. `describe` is withMargin or withRange.
function figureColumn(title, figure, format = formatFigure, describe = withMargin) {
  return numberColumn(title, (row) => valueIn(figure(row)), (_, row) => describe(figure(row), format));
}

// A search field and the element that it fills with `draw(text)`, where the text is in lower case.
function filtered(label, draw) {
  const shown = html("div", {}, draw(""));
  const oninput = (event) => shown.replaceChildren(draw(event.target.value.toLowerCase()));
  const field = html("input", { type: "search", placeholder: label, "aria-label": label, oninput });
  return [field, shown];
}

// A table that sorts by any column. A column has a `title`, a `value(row)` to sort by, and perhaps
// a `text(row)` and a `kind` (a class). With `onChoose`, each row's first cell is a button.
function sortableTable(label, columns, rows, options = {}) {
  let { sortBy = 0, descending = false, onChoose, chosen } = options;
  let shown = ROWS_AT_A_TIME;
  const body = html("tbody", { onkeydown: moveBetweenRows });
  const more = actionButton("", showMore);
  const headings = columns.map(({ title, kind }, place) => {
    const sorter = actionButton(title, () => sort(place));
    return html("th", { scope: "col", class: kind === "number" ? kind : "" }, sorter);
  });

  function showMore() {
    shown += ROWS_AT_A_TIME;
    draw();
  }

  function sort(place) {
    descending = place === sortBy ? !descending : columns[place].kind === "number";
    sortBy = place;
    draw();
  }

  function compare(first, second) {
    const [a, b] = [first, second].map(columns[sortBy].value);
    return (descending ? -1 : 1) * (Number(a > b) - Number(a < b));
  }

  function drawRow(row) {
    const cells = columns.map((column, place) => {
      const text = String((column.text ?? column.value)(row));
      const content =
        onChoose && place === 0 ? html("button", { type: "button", tabindex: -1 }, text) : text;
      return html("td", { class: column.kind ?? "", title: text }, content);
    });
    if (!onChoose) {
      return html("tr", {}, cells);
    }
    const line = html("tr", { class: "choice", "aria-current": row === chosen }, cells);
    line.addEventListener("click", () => {
      chosen = row;
      [...body.rows].forEach((other) => other.setAttribute("aria-current", other === line));
      onChoose(row);
    });
    return line;
  }

  function draw() {
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[sortBy].setAttribute("aria-sort", descending ? "descending" : "ascending");
    body.replaceChildren(...[...rows].sort(compare).slice(0, shown).map(drawRow));
    body.querySelector("button")?.setAttribute("tabindex", 0);
    more.hidden = shown >= rows.length;
    more.textContent = `Show more (${withThousands(rows.length - shown)} left)`;
  }

  draw();
  const head = html("thead", {}, html("tr", {}, headings));
  const table = html("table", { "aria-label": label }, head, body);
  return html("div", { class: "scroll table", tabindex: 0 }, table, more);
}
