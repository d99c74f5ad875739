// Sends the lesson page's form without leaving the page, and swaps in the part that the server redraws.

import { heldSince, hold, release } from "./drafts.js";

const SAVE_AFTER_MILLISECONDS = 3000;
const RETRY_MILLISECONDS = 3000;
const PATIENCE_MILLISECONDS = 30_000;
const MAX_KEEPALIVE_CHARACTERS = 15_000; // browsers allow 64 KiB in all
const SIGN_IN_STATUSES = [400, 401];
const UNREACHABLE = "The server could not be reached. Your work is still here: please try again.";

const byId = (id) => document.getElementById(id);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const form = byId("work");
const runButton = form.querySelector("button[formaction$='/run']");

// Back can show a stored copy of the page, whose draft is out of date.
if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") location.reload();

const work = byId("source") ? await editor() : sliders();
let saved = byId("source")?.defaultValue ?? work.read();
let unconfirmed = []; // the first and the last sent since then, which the server may or may not have
let saveTimer;
let lastPost = Promise.resolve();
let lastDeadlines = Promise.resolve();
let leaving = false;

async function editor() {
  const { createEditor } = await import("./editor.js");
  return createEditor(byId("source"), () => form.requestSubmit(runButton));
}

function sliders() {
  const inputs = [...form.querySelectorAll("input[type=range]")];
  return {
    read: () => inputs.map((input) => input.value).join(" "),
    write(text) {
      text.split(" ").forEach((value, index) => (inputs[index].value = value));
      inputs.forEach((input) => input.dispatchEvent(new Event("input", { bubbles: true })));
    },
  };
}

async function ask(address, options) {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    const response = await fetch(address, { headers: { "X-Fragment": "1" }, signal, ...options });
    const text = await response.text();
    // Our refusals are a sentence. A page in its place comes from a proxy.
    const ours = response.ok || response.headers.get("Content-Type")?.startsWith("text/plain");
    return { ok: response.ok, status: response.status, text: ours ? text : UNREACHABLE };
  } catch {
    return { ok: false, status: 0, text: UNREACHABLE };
  }
}

// Every POST saves the draft, so they go one at a time, and an old one cannot land on a newer.
function post(address, extra = {}) {
  clearTimeout(saveTimer);
  lastPost = lastPost.then(async () => {
    const code = work.read();
    unconfirmed = [unconfirmed[0] ?? code, code];
    holdUnsaved();
    const body = new FormData(form);
    for (const [name, value] of Object.entries(extra)) body.set(name, value);
    const keepalive = !extra.file && code.length < MAX_KEEPALIVE_CHARACTERS;
    const response = await ask(address, { method: "POST", body, keepalive });
    if (response.ok) {
      saved = extra.file ? response.text.replace(/\r\n?/g, "\n") : code;
      unconfirmed = [];
      ownDraft();
    }
    holdUnsaved();
    if (work.read() === code) byId("draft-status").textContent = draftStatus(response);
    return { ...response, code };
  });
  return lastPost;
}

function draftStatus(response) {
  if (isSaved() || response.ok) return "Draft saved";
  return SIGN_IN_STATUSES.includes(response.status) ? "Signed out: draft kept in this tab" : "Draft kept in this tab";
}

function isSaved() {
  return [work.read(), ...unconfirmed].every((text) => text === saved);
}

function holdUnsaved() {
  if (isSaved()) release();
  else hold(work.read(), [saved, ...unconfirmed]);
}

// Restored code is now the draft, and a reload must not bring the original back.
function ownDraft() {
  byId("borrowed")?.remove();
  if (location.search) history.replaceState(null, "", location.pathname);
}

async function save() {
  if (!leaving && !isSaved()) await post(form.dataset.draft);
}

function edited() {
  byId("draft-status").textContent = "";
  holdUnsaved();
  clearTimeout(saveTimer);
  saveTimer = setTimeout(save, byId("borrowed") ? 0 : SAVE_AFTER_MILLISECONDS);
}

function complain(message, near) {
  byId("trouble")?.remove();
  const notice = Object.assign(document.createElement("p"), { id: "trouble", className: "notice bad", role: "alert" });
  notice.textContent = message;
  near.closest(".card, .result").append(notice);
}

function swapIn(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const part = template.content.firstElementChild;
  byId("trouble")?.remove();
  byId(part.id).replaceWith(part);
  return part;
}

// Ends when the result is in, or when a newer one has taken its place.
async function follow(result, code) {
  announce(result);
  result.querySelector(".verdict").scrollIntoView({ block: "nearest" });
  // The server holds each request for a while, but at a rush it answers at once.
  let rested = pause(1000 * (result.dataset.pause - 1));
  while (result.dataset.pending) {
    await rested;
    rested = pause(1000 * result.dataset.pause);
    const response = await ask(result.dataset.pending);
    if (!result.isConnected) return;
    if (response.ok) announce((result = swapIn(response.text)));
    else if (response.status >= 400 && response.status < 500) return complain(response.text, result);
    else await pause(RETRY_MILLISECONDS);
  }
  if (work.read() === code) work.mark?.(JSON.parse(result.dataset.lines));
}

function announce(result) {
  const words = result.querySelector(".verdict").innerText;
  if (byId("announcer").textContent !== words) byId("announcer").textContent = words;
}

// The mark and the attempts left. One request at a time, so that an old count cannot land on a newer.
function refreshDeadlines() {
  if (!byId("deadlines")) return;
  lastDeadlines = lastDeadlines.then(async () => {
    const response = await ask(byId("deadlines").dataset.address);
    if (response.ok) byId("deadlines").outerHTML = response.text;
  });
}

async function press(button) {
  button.ariaBusy = "true";
  byId("announcer").textContent = "";
  const address = button.getAttribute("formaction") ?? form.action;
  const response = await post(address, button.name ? { [button.name]: button.value } : {});
  button.ariaBusy = null;
  const isSubmit = address === form.action;
  if (isSubmit) refreshDeadlines();
  if (SIGN_IN_STATUSES.includes(response.status)) {
    // Sent the plain way, the form comes back with the code and a place to sign in.
    leaving = true;
    form.requestSubmit(button);
  } else if (!response.ok) {
    complain(response.text, button);
  } else {
    const part = swapIn(response.text);
    if (part.id !== "result") return part.querySelector("[data-focus]").focus();
    await follow(part, response.code);
    if (isSubmit && part.dataset.pending) refreshDeadlines();
  }
}

form.addEventListener("submit", (event) => {
  if (leaving) return;
  event.preventDefault();
  // Enter on a quiz's choice means the quiz, and not the form's first button.
  const button = document.activeElement.closest("#quiz input") ? byId("quiz").querySelector("button") : event.submitter;
  if (!button.ariaBusy) press(button);
});

form.addEventListener("input", (event) => event.target.matches("#source, [type=range]") && edited());

byId("file")?.addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (!file) return;
  const response = await post(form.dataset.draft, { file });
  if (!response.ok) return complain(response.text, target);
  byId("trouble")?.remove();
  work.write(response.text);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-line]");
  if (!link || !work.goTo) return;
  event.preventDefault();
  work.goTo(Number(link.dataset.line));
});

byId("sign-out").addEventListener("submit", async (event) => {
  event.preventDefault();
  await save();
  leaving = true;
  event.target.submit();
});

document.addEventListener("visibilitychange", () => document.hidden && save());
addEventListener("online", save);
addEventListener("pageshow", () => (leaving = false));

const held = byId("borrowed") ? null : heldSince(saved);
if (held !== null && held !== work.read()) work.write(held);
document.body.classList.add("enhanced");
if (byId("result").dataset.pending) follow(byId("result"), work.read());
