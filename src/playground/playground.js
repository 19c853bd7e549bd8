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

function start(module) {
  const explainAsHtml = module.cwrap("explain_as_html", "string", ["string", "string"]);
  const update = () => showAnswer(explainAsHtml);
  const resetBanks = () => {
    fields.banks.value = gpus[fields.gpu.selectedIndex].banks;
  };
  const load = ({ space = "shared", kind = "load", swizzle = "", code }) => {
    const chosen = fields.gpu.selectedIndex;
    form.reset();
    fields.gpu.selectedIndex = chosen;
    resetBanks();
    fields.space.value = space;
    fields.kind.value = kind;
    fields.swizzle.value = swizzle;
    fields.code.value = code;
    update();
  };
  const button = ([name, example]) => actionButton(name, () => load(example));
  const option = (gpu) => html("option", {}, labelOf(gpu));

  fill(fields.gpu, { oninput: resetBanks }, gpus.map(option));
  fill(form, { oninput: update, onsubmit: (event) => event.preventDefault() }, []);
  fill(document.getElementById("examples"), {}, Object.entries(EXAMPLES).map(button));
  load(EXAMPLES["A column"]);
}

const ready = loadExplainer().then(start);
