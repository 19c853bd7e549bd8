// Adds the control that steps through a lane picture's wavefronts or lines. Step 0 shows them all.
function addStepper(article) {
  const rows = [...article.querySelectorAll("[data-step]")];
  // A step has a row in each form of the picture, and perhaps in several bands.
  const steps = [...new Set(rows.map((row) => row.dataset.step))];
  if (steps.length < 2) {
    return;
  }
  const caption = html("output", { "aria-live": "polite" });
  const slider = html("input", {
    type: "range",
    min: 0,
    max: steps.length,
    autocomplete: "off",
    "aria-label": "Step",
    oninput: () => show(slider.valueAsNumber),
  });

  function show(wanted) {
    const step = (wanted + steps.length + 1) % (steps.length + 1);
    slider.value = step;
    caption.textContent = step === 0 ? `all ${steps.length}` : steps[step - 1];
    rows.forEach((row) => row.classList.toggle("dimmed", step !== 0 && row.dataset.step !== steps[step - 1]));
  }

  const move = (label, change) => actionButton(label, () => show(slider.valueAsNumber + change));
  const controls = div("controls stepper", move("Back", -1), move("Next", 1), slider, caption);
  article.querySelector(".unfolded").before(controls);
  show(0);
}

document.querySelectorAll(".explanation").forEach(addStepper);
