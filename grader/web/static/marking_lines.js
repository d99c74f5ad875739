// Comments on lines: each row of the form sits under the line that it names.

const work = document.getElementById("work");
const home = document.getElementById("line-comments");
const add = document.getElementById("add-line");
const files = work.dataset.files.trim().split(" ");
const blank = [...home.querySelectorAll(".line-comment")].at(-1);
const NAMES = ["file", "cell", "line", "text"];
const box = (row, name) => row.querySelector(`[name=line_${name}]`);
const rows = () => [...document.querySelectorAll(".line-comment")];

function place(row) {
  const [file, cell, line] = NAMES.map((name) => box(row, name).value.trim());
  const id = [files.length > 1 && files[file - 1], cell && `cell-${cell}`, `line-${line}`].filter(Boolean).join("-");
  const target = document.getElementById(id);
  if (target) target.after(row);
  else add.parentElement.before(row);
  row.querySelector("[data-remove]").hidden = false;
}

function addRow(values) {
  const row = blank.cloneNode(true);
  for (const [index, value] of values.entries()) box(row, NAMES[index]).value = value;
  place(row);
  return row;
}

export const typedRows = () => rows().map((row) => NAMES.map((name) => box(row, name).value));

export function restoreRows(typed) {
  for (const row of rows()) row.remove();
  typed.forEach(addRow);
}

blank.remove();
rows().forEach(place);
work.classList.add("takes-comments");

add.addEventListener("click", () => addRow([]).querySelector("select, input:not([type=hidden])").focus());

work.addEventListener("click", (event) => {
  const line = event.target.closest(".line[id]");
  if (!line) return;
  const isOnNumber = event.clientX - line.getBoundingClientRect().left < parseFloat(getComputedStyle(line).paddingLeft);
  if (!isOnNumber) return;
  const [, file, cell, number] = line.id.match(/^(?:(file-\w+)-)?(?:cell-(\d+)-)?line-(\d+)$/);
  const next = line.nextElementSibling;
  const row = next?.matches(".line-comment") ? next : addRow([file ? files.indexOf(file) + 1 : "", cell ?? "", number]);
  box(row, "text").focus();
});

document.addEventListener("click", (event) => {
  if (!event.target.matches("[data-remove]")) return;
  event.target.closest(".line-comment").remove();
  home.dispatchEvent(new Event("input", { bubbles: true }));
  add.focus({ preventScroll: true });
});
