// Gives back what was typed after Back or Forward, but only into a form of the revision that it was typed into.
// The browser's own restoring is off in these forms, since it would put old values over newer work.

const form = document.querySelector("form[autocomplete=off]:has([name=revision])");

if (form) {
  const boxes = [...form.elements].filter((box) => box.matches("textarea, select, input:not([type=hidden], [type=file], [type=password])"));
  const shape = JSON.stringify([form.elements.revision.value, ...boxes.map((box) => box.name)]);
  const held = (box) => (box.type === "checkbox" ? "checked" : "value");
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (cameBack && history.state?.shape === shape) {
    for (const [index, box] of boxes.entries()) box[held(box)] = history.state.values[index];
    form.dataset.unsaved = "";
  }

  let isEdited = false;
  form.addEventListener("input", () => (isEdited = true));
  const keep = () => isEdited && history.replaceState({ shape, values: boxes.map((box) => box[held(box)]) }, "");
  form.addEventListener("change", keep);
  form.addEventListener("focusout", keep);
  form.addEventListener("submit", keep);
  addEventListener("beforeunload", keep);
}
