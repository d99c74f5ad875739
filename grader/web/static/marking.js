// The marking page: keys, remarks, the running total, the claim, and keeping what is typed until it is saved.

import { restoreRows, typedRows } from "./marking_lines.js";
import { ask } from "./requests.js";

const RENEW_MILLISECONDS = 60_000;
const byId = (id) => document.getElementById(id);
const form = byId("marking");
const address = form.getAttribute("action"); // Its buttons are named "action" too.
const { nothing, comment, adjustment, revision } = form.elements;
const items = [...form.querySelectorAll("[name=item]")];
const ticks = [...form.querySelectorAll("[type=checkbox]:not([name=remark])")];
const tickName = (box) => `${box.name}:${box.value}`;

// Storage can be turned off or full. The page's own script empties the session's when its person changes.
function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

function complain(text) {
  Object.assign(byId("problem"), { textContent: text, hidden: false }).scrollIntoView({ block: "nearest" });
}

function showTotal() {
  const ticked = items.filter((item) => item.checked);
  const sum = ticked.reduce((sum, item) => sum + Number(item.dataset.points), Number(adjustment.value) || 0);
  const points = Math.max(form.dataset.least, Math.min(form.dataset.most, sum));
  const isDecided = ticked.length || sum || nothing.checked;
  byId("total").textContent = isDecided ? `${Number(points.toFixed(2))} of ${byId("total").dataset.of}` : "Unmarked";
}

// The choice to mark groups of code together holds for the rest of the part.
const choice = form.querySelector("[data-choice]");
if (choice) {
  const key = `marking-groups:${choice.dataset.choice}`;
  if (!("resent" in form.dataset)) choice.checked = stored(() => sessionStorage.getItem(key)) === "true";
  choice.addEventListener("change", () => stored(() => sessionStorage.setItem(key, choice.checked)));
}

// What is typed outlasts a reload, Back or a skip, but never lands on a newer marking.
const storageKey = `marking:${address}`;

function keep() {
  const typed = { ticked: ticks.filter((box) => box.checked).map(tickName), rows: typedRows() };
  Object.assign(typed, { revision: revision.value, comment: comment.value, adjustment: adjustment.value });
  typed.offered = ticks.map(tickName);
  stored(() => sessionStorage.setItem(storageKey, JSON.stringify(typed)));
}

const forget = () => stored(() => sessionStorage.removeItem(storageKey));
const kept = stored(() => JSON.parse(sessionStorage.getItem(storageKey)));
const isPrefilled = "resent" in form.dataset || new URLSearchParams(location.search).has("start");
if (kept?.revision === revision.value && !isPrefilled) {
  for (const box of ticks) if (kept.offered.includes(tickName(box))) box.checked = kept.ticked.includes(tickName(box));
  [comment.value, adjustment.value] = [kept.comment, kept.adjustment];
  restoreRows(kept.rows);
}
showTotal();

document.addEventListener("input", ({ target }) => {
  if (target === nothing) for (const item of items) item.checked &&= !nothing.checked;
  else if (items.includes(target)) nothing.checked = false;
  showTotal();
  keep();
});

// The claim lasts while the marker is at work. Merely looking at an answer takes none.
let claimedAt = "held" in form.dataset ? Date.now() : 0;
let isSaving = false;

async function renew(event) {
  const isDue = Date.now() - claimedAt > RENEW_MILLISECONDS && (claimedAt || event.type === "input");
  if (!form.dataset.claim || !isDue || isSaving) return;
  claimedAt = Date.now();
  const body = new URLSearchParams({ csrf_token: form.elements.csrf_token.value });
  const answer = await ask(form.dataset.claim, { method: "POST", body });
  if (answer.status === 409 && !isSaving) complain(answer.text);
}
for (const type of ["input", "scroll"]) document.addEventListener(type, renew);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isSaving) return;
  isSaving = true;
  const button = event.submitter ?? byId("save");
  button.setAttribute("aria-busy", "true");
  const answer = await ask(address, { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
  if (answer.ok) {
    forget();
    location.assign(answer.text);
  } else if (!answer.status || answer.status === 422 || answer.status >= 500) {
    complain(answer.text);
    button.removeAttribute("aria-busy");
    isSaving = false;
  } else {
    // A conflict, or a sign-in that has ended, needs a whole page.
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "action", value: button.value }));
    form.submit();
  }
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

// The next page can be there before the second click of a double click.
byId("rubric").addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button, a")) event.preventDefault();
});

// A remark goes into the box that was last used.
let lastBox = comment;
document.addEventListener("focusin", ({ target }) => target.matches("textarea") && (lastBox = target));
for (const tick of form.querySelectorAll("[name=remark]")) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "compact quiet", textContent: tick.value });
  const insert = () => {
    const box = lastBox.isConnected ? lastBox : comment;
    if (!box.value.includes(tick.value)) box.value = [box.value.trim(), tick.value].filter(Boolean).join("\n\n");
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
  button.addEventListener("click", (event) => {
    insert();
    if (event.detail) button.blur(); // After a click, Enter should save.
  });
  if (tick.checked) insert();
  tick.parentElement.replaceWith(button);
}

const keys = byId("keys");
const showKeys = () => form.querySelector(".items").classList.toggle("has-keys", keys.checked);
keys.checked = stored(() => localStorage.getItem("marking-keys")) !== "off";
keys.addEventListener("change", () => {
  stored(() => localStorage.setItem("marking-keys", keys.checked ? "on" : "off"));
  showKeys();
});
showKeys();

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  if (key === "Escape" && isTyping) return target.blur();
  if (key === "Enter" && !isModified && target.matches(".line-comment input")) {
    event.preventDefault();
    return target.closest(".line-comment").querySelector("textarea").focus();
  }
  let control = null;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) control = byId("save");
  else if (!keys.checked || isTyping || isModified) return;
  else if (key === "Enter") control = target.closest("a, button, summary") ? null : byId("save");
  else if (key.toLowerCase() === "c") control = comment;
  // By its place too, since some layouts need Shift for a digit.
  else control = document.querySelector(`[data-key="${CSS.escape(event.code.match(/^Digit(\d)$/)?.[1] ?? key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (control === comment) comment.focus();
  else if (!event.repeat) control.click();
});

for (const each of document.querySelectorAll(".with-script")) each.hidden = false;

const defining = [...document.querySelectorAll("#definitions a")].map((link) => byId(link.hash.slice(1))).filter(Boolean);
for (const line of defining) line.classList.add("defines");
const hasNews = document.querySelector("#work > .notice, #earlier, .written-answer, #refusal");
const first = document.querySelector(".defines");
if (first && !hasNews && !location.hash && first.getBoundingClientRect().top > innerHeight * 0.7) {
  first.scrollIntoView();
  scrollBy(0, -innerHeight / 5);
}
