// A chart shrinks with its column only while its text can be read. Beyond that, its frame scrolls.
function chartElement(markup) {
  // As in render/chart: the width of most charts, and the size of their text.
  const USUAL_WIDTH = 390;
  const FONT_SIZE = 12;
  const chart = parseSvg(markup);
  const { width, height } = chart.viewBox.baseVal;
  // On the smallest phones, a usual chart is better a little small than cut off.
  const leastText = width > USUAL_WIDTH ? 11 : 9;
  chart.style.width = `clamp(${(width * leastText) / FONT_SIZE}px, 100%, ${chart.getAttribute("width")}px)`;
  chart.classList.toggle("tall", height > 1.5 * width);
  return chart;
}
