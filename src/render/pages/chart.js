const MARGIN = { left: 58, right: 22, top: 10, bottom: 40 };

// An axis from 0, with round ticks. `place` gives a value's share of its length.
function linearAxis(title, most) {
  const rough = (most || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough);
  const count = Math.ceil((most || 1) / step);
  const ticks = Array.from({ length: count + 1 }, (_, place) => place * step);
  return { title, ticks, place: (value) => value / (count * step) };
}

// An axis round values that are all above 0, with ticks at 1, 2 and 5 if there is room.
function logarithmicAxis(title, values) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  const factors = most / least > 50 ? [1] : [1, 2, 5];
  const powers = Array.from({ length: 30 }, (_, place) => 10 ** (place - 9));
  const round = powers.flatMap((power) => factors.map((factor) => factor * power));
  const low = round.findLast((tick) => tick < least);
  const high = round.find((tick) => tick > most);
  const ticks = round.filter((tick) => tick >= low && tick <= high);
  return { title, ticks, place: (value) => Math.log(value / low) / Math.log(high / low) };
}

const tickLabel = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;

// Axes round whatever `drawMarks(x, y)` returns; x and y turn values into positions.
function chart(label, height, across, up, drawMarks) {
  // Narrower on a phone, so that the text is not scaled down.
  const width = Math.min(540, document.querySelector("main").clientWidth - 32);
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (value) => MARGIN.left + across.place(value) * (right - MARGIN.left);
  const y = (value) => bottom - up.place(value) * (bottom - MARGIN.top);
  const text = (anchor, attributes, words) =>
    svg("text", { "text-anchor": anchor, ...attributes }, words);
  const rules = [
    ...across.ticks.map((tick) => `M${x(tick)} ${MARGIN.top}V${bottom}`),
    ...up.ticks.map((tick) => `M${MARGIN.left} ${y(tick)}H${right}`),
  ];
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    svg("path", { class: "rule", d: rules.join("") }),
    across.ticks.map((tick) => text("middle", { x: x(tick), y: bottom + 16 }, tickLabel(tick))),
    up.ticks.map((tick) => text("end", { x: MARGIN.left - 6, y: y(tick) + 4 }, tickLabel(tick))),
    text("middle", { x: (MARGIN.left + right) / 2, y: height - 5 }, across.title),
    text("middle", { transform: `translate(12 ${bottom / 2}) rotate(-90)` }, up.title),
    drawMarks(x, y),
  );
}

// `sample(series)` draws a series' mark about the point (14, 6).
function legend(names, sample) {
  const entry = (name, series) =>
    html(
      "span",
      {},
      svg("svg", { class: "chart key", viewBox: "0 0 28 12" }, sample(series)),
      name,
    );
  return html("div", { class: "controls quiet" }, names.map(entry));
}

// Each row is a slice's first cycle, its length, and a value for each name.
function timeChart(title, unit, names, rows, most = 0) {
  const [lastStart, lastLength] = rows.at(-1);
  const across = linearAxis("active cycles", lastStart + lastLength);
  const up = linearAxis(unit, Math.max(most, ...rows.flatMap((row) => row.slice(2))));
  const line = (series, d) => svg("path", { class: `line series-${series}`, d });
  const drawLines = (x, y) =>
    names.map((_, series) => {
      const points = rows.map((row) => `${x(row[0] + row[1] / 2)} ${y(row[2 + series])}`);
      return line(series, `M${points.join("L")}`);
    });
  return html(
    "div",
    {},
    html("h3", {}, title),
    chart(title, 220, across, up, drawLines),
    legend(names, (series) => line(series, "M0 6H28")),
  );
}
