// Adds the control that steps through a lane picture's wavefronts or lines. Step 0 shows them all.
function addStepper(article) {
  const rows = [...article.querySelectorAll("[data-step]")];
  if (rows.length < 2) {
    return;
  }
  const caption = html("output", { "aria-live": "polite" });
  const slider = html("input", {
    type: "range",
    min: 0,
    max: rows.length,
    "aria-label": "Step",
    oninput: () => show(slider.valueAsNumber),
  });

  function show(wanted) {
    const step = (wanted + rows.length + 1) % (rows.length + 1);
    slider.value = step;
    caption.textContent = step === 0 ? `all ${rows.length}` : rows[step - 1].dataset.step;
    rows.forEach((row, place) => row.classList.toggle("dimmed", step !== 0 && place !== step - 1));
  }

  const move = (label, change) => actionButton(label, () => show(slider.valueAsNumber + change));
  const controls = div("controls stepper", move("Back", -1), move("Next", 1), slider, caption);
  article.querySelector(".scroll").before(controls);
  show(0);
}

document.querySelectorAll(".explanation").forEach(addStepper);
