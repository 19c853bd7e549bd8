const ROWS_ON_A_PAGE = 300;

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

// A search field for the view's key "filter". `alsoChanges` are made with each change of its text.
function filterField(label, alsoChanges = {}) {
  const field = html("input", { id: "filter", type: "search", placeholder: label, "aria-label": label });
  return view.bind(field, "filter", () => "", alsoChanges);
}

// Whether a text has every word of a filter, in any case.
function matcherOf(filter) {
  const words = filter.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

// A table that sorts by any column, and shows a page of rows at a time. A column has a `title`, a
// `value(row)` to sort by, and perhaps a `text(row)` and a `kind` (a class). With `onChoose`, each
// row's first cell is a button. A click only reports the row: what is highlighted is up to mark().
class SortableTable {
  #columns;
  #sortBy;
  #descending;
  #onChoose;
  #rows = [];
  #sorted = [];
  #first = 0;
  #chosen = null;
  #headings;
  #body = html("tbody", { onkeydown: moveBetweenRows });
  #frame;
  #pager;

  constructor(label, columns, { sortBy = 0, descending = false, onChoose } = {}) {
    this.#columns = columns;
    this.#sortBy = sortBy;
    this.#descending = descending;
    this.#onChoose = onChoose;
    this.#headings = columns.map(({ title, kind }, place) => {
      const sorter = actionButton(title, () => this.#sort(place));
      return html("th", { scope: "col", class: kind === "number" ? kind : "" }, sorter);
    });
    const head = html("thead", {}, html("tr", {}, this.#headings));
    const table = html("table", { "aria-label": label }, head, this.#body);
    this.#frame = html("div", { class: "scroll table", tabindex: 0 }, table);
    this.#pager = {
      previous: actionButton("Previous", () => this.#turnTo(this.#first - ROWS_ON_A_PAGE)),
      next: actionButton("Next", () => this.#turnTo(this.#first + ROWS_ON_A_PAGE)),
      range: html("span", { class: "quiet", "aria-live": "polite" }),
      back: actionButton("Go to the chosen row", () => this.mark(this.#chosen)),
    };
    this.element = html("div", {}, this.#frame, div("controls pager", Object.values(this.#pager)));
  }

  setRows(rows) {
    this.#rows = rows;
    const { value } = this.#columns[this.#sortBy];
    const sign = this.#descending ? -1 : 1;
    const keyed = rows.map((row) => [value(row), row]);
    this.#sorted = keyed.sort(([a], [b]) => sign * (Number(a > b) - Number(a < b))).map(([, row]) => row);
    this.#headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.#headings[this.#sortBy].setAttribute("aria-sort", this.#descending ? "descending" : "ascending");
    this.#turnTo(0);
    return this;
  }

  // Highlights this row and no other, and turns and scrolls to it.
  mark(row) {
    this.#chosen = row;
    const place = this.#sorted.indexOf(row);
    if (place >= 0 && !this.#page().includes(row)) {
      this.#turnTo(place - (place % ROWS_ON_A_PAGE));
    }
    this.#highlight();
    // A new table has no size until it is in the page.
    queueMicrotask(() => this.#scrollToChosen());
  }

  #page() {
    return this.#sorted.slice(this.#first, this.#first + ROWS_ON_A_PAGE);
  }

  #sort(place) {
    this.#descending = place === this.#sortBy ? !this.#descending : this.#columns[place].kind === "number";
    this.#sortBy = place;
    this.setRows(this.#rows);
  }

  #turnTo(first) {
    this.#first = first;
    this.#body.replaceChildren(...this.#page().map((row) => this.#drawRow(row)));
    this.#frame.scrollTop = 0;
    const count = this.#sorted.length;
    const last = Math.min(count, first + ROWS_ON_A_PAGE);
    const { previous, next, range } = this.#pager;
    previous.hidden = next.hidden = count <= ROWS_ON_A_PAGE;
    previous.disabled = first === 0;
    next.disabled = last === count;
    range.textContent = `${withThousands(first + 1)} to ${withThousands(last)} of ${withThousands(count)}`;
    range.parentNode.hidden = count > 0 && count <= ROWS_ON_A_PAGE;
    if (count === 0) {
      range.textContent = "Nothing matches.";
    }
    this.#highlight();
  }

  #drawRow(row) {
    const cells = this.#columns.map((column, place) => {
      const text = String((column.text ?? column.value)(row));
      const content = this.#onChoose && place === 0 ? html("button", { type: "button" }, text) : text;
      return html("td", { class: column.kind ?? "", title: text }, content);
    });
    return html("tr", this.#onChoose ? { class: "choice", onclick: () => this.#onChoose(row) } : {}, cells);
  }

  #highlight() {
    const chosen = this.#page().indexOf(this.#chosen);
    this.#pager.back.hidden = chosen >= 0 || !this.#sorted.includes(this.#chosen);
    this.#body.querySelectorAll("tr.choice").forEach((line, place) => {
      line.setAttribute("aria-current", place === chosen);
      line.querySelector("button").tabIndex = place === Math.max(0, chosen) ? 0 : -1;
    });
  }

  // Scrolls the table alone, and not the page.
  #scrollToChosen() {
    const row = this.#body.querySelector("[aria-current=true]")?.getBoundingClientRect();
    const frame = this.#frame.getBoundingClientRect();
    // The headings cover a row's height at the top.
    if (row && (row.top < frame.top + row.height || row.bottom > frame.bottom)) {
      this.#frame.scrollTop += row.top - frame.top - frame.height / 2;
    }
  }
}

// For a table whose rows never change.
function sortableTable(label, columns, rows, options = {}) {
  return new SortableTable(label, columns, options).setRows(rows).element;
}
