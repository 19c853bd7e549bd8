const run = pageData("run");

// As in page_store.cpp.
const PARTS_IN_A_BATCH = 128;
const parsedBatches = new Map();

// A part of the report, by its number.
function stored(number) {
  const batch = Math.floor(number / PARTS_IN_A_BATCH);
  if (!parsedBatches.has(batch)) {
    parsedBatches.set(batch, pageData(`batch-${batch}`));
  }
  return parsedBatches.get(batch)[number % PARTS_IN_A_BATCH];
}

// A chart comes as the numbers of its parts.
const storedChart = (parts) => div("plot", chartElement(parts.map(stored).join("")));

// Gives each item a `key` for the URL: its `label(item)`, with a number if an earlier one has that.
function giveKeys(items, label) {
  const counts = new Map();
  for (const item of items) {
    const count = (counts.get(label(item)) ?? 0) + 1;
    counts.set(label(item), count);
    item.key = count === 1 ? label(item) : `${label(item)} (${count})`;
  }
}
