// Redraws a lab's figure as its sliders move. The server drew it first (web/line_chart.py), and the
// rules here are the same: the formulas' are those of judging/formula.py, which are numpy's.

const OVERSHOOT = 2000;
const { abs, exp, log, sqrt, sin, cos, tanh, min, max } = Math;
const OPERATIONS = {
  abs, exp, log, sqrt, sin, cos, tanh, min, max,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  // JavaScript makes these two NaN.
  "**": (a, b) => (a === 1 || (a === -1 && abs(b) === Infinity) ? 1 : a ** b),
  "<": (a, b) => Number(a < b),
  "<=": (a, b) => Number(a <= b),
  // NaN counts as true.
  if: (test, a, b) => (test !== 0 ? a : b),
};

const evaluate = (formula, values) => {
  if (typeof formula === "number") return formula;
  if (typeof formula === "string") return values.get(formula);
  const [operation, ...operands] = formula;
  return OPERATIONS[operation](...operands.map((operand) => evaluate(operand, values)));
};

// For each x, the value of every curve.
const sample = ({ x: [low, high], curves }, points, values) =>
  Array.from({ length: points }, (_, point) => {
    values.set("x", low + ((high - low) * point) / (points - 1));
    return curves.map(({ name, formula }) => {
      const y = evaluate(formula, values);
      if (name) values.set(name, y);
      return y;
    });
  });

const path = (ys, place) =>
  ys.map((y, point) => {
    if (!Number.isFinite(y)) return "";
    const at = `${((point / (ys.length - 1)) * 100).toFixed(2)} ${place(y).toFixed(2)}`;
    return Number.isFinite(ys[point - 1]) ? `L${at}` : `M${at}h0`;
  }).join("");

const typeset = (text) => text.replace("e+", "e").replaceAll("-", "\u2212");

const cell = (y, height) => {
  if (!Number.isFinite(y)) return "not finite";
  if (abs(y) <= height * 1e-12) return "0";
  const rounded = Number(y.toPrecision(4));
  return typeset(abs(rounded) >= 1e-4 && abs(y) < 1e6 ? String(rounded) : rounded.toExponential());
};

const redraw = (lab) => {
  const values = new Map();
  for (const slider of lab.querySelectorAll("input[type=range]")) {
    values.set(slider.dataset.name, slider.valueAsNumber);
    slider.parentNode.querySelector(".slider-value").textContent = typeset(slider.value);
  }
  const rows = sample(JSON.parse(lab.dataset.figure), Number(lab.dataset.points), values);
  const { top, bottom } = lab.querySelector(".chart-area").dataset;
  const place = (y) => min(max(((y - top) / (bottom - top)) * 100, -OVERSHOOT), OVERSHOOT);
  const valueAt = ({ dataset }) => rows[dataset.point][dataset.line];

  for (const line of lab.querySelectorAll("path[data-line], path[data-edge]")) {
    line.setAttribute("d", path(rows.map((row) => row[line.dataset.line ?? line.dataset.edge]), place));
  }
  for (const marker of lab.querySelectorAll(".marker[data-line]")) {
    const y = place(valueAt(marker));
    const shown = y >= 0 && y <= 100;
    marker.setAttribute("visibility", shown ? "visible" : "hidden");
    if (shown) marker.setAttribute("y", `${y.toFixed(2)}%`);
  }
  for (const entry of lab.querySelectorAll("td[data-line]")) {
    entry.textContent = cell(valueAt(entry), top - bottom);
  }
};

for (const lab of document.querySelectorAll(".lab")) {
  lab.classList.add("live");
  lab.addEventListener("input", () => redraw(lab));
  lab.addEventListener("click", ({ target }) => {
    if (!target.dataset.steps) return;
    const slider = target.parentNode.querySelector("input");
    slider.stepUp(Number(target.dataset.steps));
    slider.focus({ preventScroll: true });
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  });
  // The sliders may have moved before this script came, and a browser puts them back on "Back".
  redraw(lab);
  window.addEventListener("pageshow", () => setTimeout(() => redraw(lab)));
}
