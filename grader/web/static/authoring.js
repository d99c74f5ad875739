// What the authoring pages gain from a script: code editors, a live preview and two warnings.

import "./revisions.js"; // It fills the boxes that the editors are then made from.

const SAVED = "exercise draft saved";
const PREVIEW_MILLISECONDS = 400;
const editor = document.getElementById("editor");

// The server refuses a form that is too large before reading it, so it could not hand back what was typed.
for (const input of document.querySelectorAll("[data-most-bytes]")) {
  input.addEventListener("change", () => {
    const most = Number(input.dataset.mostBytes);
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(bytes > most ? `Choose at most ${most / 2 ** 20} MiB.` : "");
    input.reportValidity();
  });
}

const saved = document.querySelector("[data-saved-revision]");
if (saved) sessionStorage.setItem(SAVED + location.pathname, saved.dataset.savedRevision);

if (editor) {
  let unsaved = "unsaved" in editor.dataset;
  editor.addEventListener("input", () => (unsaved = true));
  document.addEventListener("submit", () => (unsaved = false));
  // Back from the trial, a browser may show this page from memory or its cache, with the revision from before its own save.
  addEventListener("pageshow", (event) => {
    const isOld = Number(editor.elements.revision.value) < Number(sessionStorage.getItem(SAVED + location.pathname));
    sessionStorage.removeItem(SAVED + location.pathname);
    const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    if (isOld && (event.persisted ? !unsaved : cameBack)) {
      unsaved = false;
      location.replace(location.pathname);
    }
  });
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

  const statement = editor.elements["statement.md"];
  let timer;
  statement.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => preview(statement), PREVIEW_MILLISECONDS);
  });
  // Typing may have begun before this script came.
  if (statement.value !== statement.defaultValue) statement.dispatchEvent(new Event("input", { bubbles: true }));
}

async function preview(statement) {
  const text = statement.value;
  const body = new URLSearchParams({ csrf_token: editor.elements.csrf_token.value, text });
  const request = { method: "POST", headers: { "X-Fragment": "1" }, body };
  const response = await fetch(editor.dataset.preview, request).catch(() => null);
  const html = response?.ok ? await response.text() : "There is no preview just now. Save to see why.";
  if (text === statement.value) document.getElementById("preview").innerHTML = html;
}

const boxes = document.querySelectorAll("textarea[data-code]");
if (boxes.length) {
  const { createEditor } = await import("./editor.js");
  for (const box of boxes) {
    const button = box.form.querySelector("button[value=check]");
    createEditor(box, () => box.form.requestSubmit(button));
  }
}
