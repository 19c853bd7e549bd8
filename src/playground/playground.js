const EXAMPLES = {
  "A column": { code: "__shared__ float tile[32][32];\ntile[threadIdx.x][5]" },
  Padded: { code: "__shared__ float tile[32][33];\ntile[threadIdx.x][5]" },
  Broadcast: { code: "__shared__ float row[32];\nrow[threadIdx.x / 8]" },
  Wide: { code: "__shared__ float4 pairs[64];\npairs[2 * threadIdx.x]" },
  "A kernel": {
    code: `#define TILE 32
__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[TILE][TILE];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * n + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * n + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}`,
  },
  Misaligned: { space: "global", code: "float* in;\nin[threadIdx.x + 1]" },
  Structures: {
    space: "global",
    code: "struct Body { float x, y, z; };\nBody* bodies;\nbodies[threadIdx.x].x",
  },
  "Swizzled ldmatrix": {
    kind: "matrix access",
    swizzle: "128",
    code: "__shared__ half tile[64][64];\ntile[lane % 16][lane / 16 * 8]",
  },
  "TMA tile": { space: "K-major tile", code: "half a[64][64];" },
  Accumulator: { space: "accumulator", code: "m64n128k16" },
};

const form = document.querySelector("form");
const fields = form.elements;
const gpus = pageData("gpus");

function labelOf(gpu) {
  return gpu.preset_status === "validated" ? gpu.name : `${gpu.name} (${gpu.preset_status})`;
}

function showAnswer(explainAsHtml) {
  const gpu = gpus[fields.gpu.selectedIndex];
  const changed = Number(fields.banks.value) !== gpu.banks;
  const name = changed ? `${gpu.name} with ${fields.banks.value} banks` : gpu.name;
  const values = ["space", "kind", "bytes", "offset", "block", "warp"].map(
    (key) => fields[key].value,
  );
  const rules = [gpu["shared.conflict_rule"], gpu["load_store.coalescing"]];
  const hardware = [name, fields.banks.value, gpu.shared_bytes, ...rules, gpu.preset_status];
  const markup = explainAsHtml(
    fields.code.value,
    [...values, ...hardware, fields.swizzle.value, gpu.has_tma].join("\n"),
  );

  // The last good picture stays, faded, while a line is half typed.
  const failed = markup.startsWith("<pre");
  const answer = document.getElementById("answer");
  document.getElementById("error").innerHTML = failed ? markup : "";
  answer.classList.toggle("stale", failed);
  if (!failed) {
    answer.innerHTML = markup;
    addStepper(answer.firstChild);
  }
}

// Ties each field to the view's key of the same name. Another GPU has its own number of banks.
function bindFields() {
  fill(fields.gpu, {}, gpus.map((gpu) => html("option", { value: gpu.name }, labelOf(gpu))));
  view.bind(fields.gpu, "gpu", undefined, { banks: null });
  view.bind(fields.banks, "banks", () => String(gpus[fields.gpu.selectedIndex].banks));
  view.bind(fields.code, "code", () => EXAMPLES["A column"].code);
  for (const key of ["space", "kind", "bytes", "swizzle"]) {
    view.bind(fields[key], key);
  }
  for (const key of ["offset", "block", "warp"]) {
    view.bind(fields[key], key, () => fields[key].defaultValue);
  }
}

// An example resets everything but the GPU.
function exampleButton([name, example]) {
  const resets = [...fields].filter((field) => field !== fields.gpu).map((field) => [field.name, null]);
  return actionButton(name, () => view.go({ ...Object.fromEntries(resets), ...example }));
}

// The box has room for the whole code, up to a point.
function fitCode() {
  fields.code.rows = Math.min(12, Math.max(3, fields.code.value.split("\n").length));
}

function start(module) {
  const explainAsHtml = module.cwrap("explain_as_html", "string", ["string", "string"]);
  const question = () => JSON.stringify([...fields].map((field) => field.value));
  view.follow(question, () => showAnswer(explainAsHtml));
}

bindFields();
view.follow(() => fields.code.value, fitCode);
fill(form, { onsubmit: (event) => event.preventDefault() }, []);
fill(document.getElementById("examples"), {}, Object.entries(EXAMPLES).map(exampleButton));
const ready = loadExplainer().then(start);
