// A figure is a number, null if it is unknown, or for an estimate [value, low, high].

const WIDEST_MARGIN_PERCENT = 50;

const isEstimate = (figure) => Array.isArray(figure);
const valueIn = (figure) => (isEstimate(figure) ? figure[0] : figure);
const marked = (figure, format) => (isEstimate(figure) ? "~" : "") + format(valueIn(figure));

function withRange(figure, format) {
  return marked(figure, format) + (isEstimate(figure) ? ` (${format(figure[1])} to ${format(figure[2])})` : "");
}

// As on the terminal: the margin is rounded up, and one that is too wide gives way to the ends.
function withMargin(figure, format) {
  if (!isEstimate(figure)) {
    return format(figure);
  }
  const [value, low, high] = figure;
  const reach = Math.max(value - low, high - value);
  const percent = reach === 0 ? 0 : (100 * reach) / value;
  if (percent > WIDEST_MARGIN_PERCENT) {
    return withRange(figure, format);
  }
  const decimals = percent < 10 ? 1 : 0;
  const steps = Math.abs(Math.ceil(percent * 10 ** decimals - 1e-9));
  return `${marked(figure, format)} \u00b1${(steps / 10 ** decimals).toFixed(decimals)}%`;
}
