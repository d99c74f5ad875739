// Keeps the server's draft up with the page's. `work` reads and writes the code, which is opaque here.
// lessons/draft_form.py describes the fields.

import { beforeSignOut, held, hold, release } from "./drafts.js";
import { RETRY_MILLISECONDS, SIGN_IN_STATUSES, ask, pause } from "./requests.js";

const SAVE_AFTER_MILLISECONDS = 3000;
const MAX_RETRY_MILLISECONDS = 30_000;
const LINK_WAIT_MILLISECONDS = 2000;
const UPLOAD_PATIENCE_MILLISECONDS = 600_000;
const MAX_KEEPALIVE_BYTES = 60_000; // browsers allow 64 KiB in all
const FIELD_BYTES = 120; // around each value

const byId = (id) => document.getElementById(id);

function parseStamp(stamp) {
  const [page, number] = stamp.split(".");
  return { page, number: Number(number) };
}

export function autosave(form, work) {
  const { base, shown, stamp, borrowed } = Object.fromEntries(new FormData(form));
  const ownPage = parseStamp(stamp).page;
  // `shown` is blank while there is an edit that the server has not confirmed.
  let state = { base, shown, borrowed, ...parseStamp(stamp) };
  let lastPost = Promise.resolve();
  let timer;
  let failures = 0;
  let isLeaving = false;
  let isWriting = false;

  const isSaved = () => state.shown !== "";

  function fill(body, { base, shown, borrowed, page, number }) {
    for (const [name, value] of Object.entries({ base, shown, borrowed, stamp: `${page}.${number}` })) body.set(name, value);
    return body;
  }

  function write(code, how = work.write) {
    isWriting = true;
    how(code);
    isWriting = false;
  }

  function remember() {
    if (isSaved()) release();
    else if (!isLeaving) hold({ ...state, code: work.read() });
  }

  // Other code is now the draft, and a reload must not bring the original back.
  function ownDraft() {
    byId("borrowed")?.remove();
    if (location.search) history.replaceState(null, "", location.pathname);
  }

  function edited(wait = byId("borrowed") ? 0 : SAVE_AFTER_MILLISECONDS) {
    state = { ...state, shown: "", number: state.number + 1 };
    byId("draft-status").textContent = "";
    ownDraft();
    remember();
    clearTimeout(timer);
    timer = setTimeout(save, wait);
  }

  function confirmed({ base, shown, compare }, sent) {
    if (!compare) state = { ...state, base, borrowed: "" };
    if (state.number === sent.number) state = { ...state, shown, page: compare ? state.page : ownPage };
    ownDraft();
    byId("own-download").hidden = Boolean(compare) || !form.elements.layout;
    byId("conflict").hidden = !compare;
    if (compare) byId("compare").href = compare;
    if (isSaved()) byId("draft-status").textContent = compare ? "Kept in History" : "Draft saved";
  }

  function failed({ status, text }) {
    const why = SIGN_IN_STATUSES.includes(status) ? "Signed out. " : status && status < 500 ? `${text} ` : "";
    byId("draft-status").textContent = `${why}Not saved yet: keep this tab open`;
    clearTimeout(timer);
    timer = setTimeout(save, Math.min(RETRY_MILLISECONDS * 1.5 ** failures++, MAX_RETRY_MILLISECONDS));
  }

  async function send(address, extra = {}) {
    const [code, sent] = [work.read(), state];
    const body = new FormData(form);
    for (const [name, value] of Object.entries(extra)) {
      body.delete(name);
      for (const each of [value].flat()) body.append(name, each);
    }
    const size = [...body.values()].reduce((sum, value) => sum + FIELD_BYTES + new Blob([value]).size, 0);
    const patience = extra.file && UPLOAD_PATIENCE_MILLISECONDS;
    const response = await ask(address, { method: "POST", body, patience, keepalive: !extra.file && size < MAX_KEEPALIVE_BYTES });
    if (response.draft) {
      failures = 0;
      confirmed(response.draft, sent);
    } else if (!isSaved() && !response.ok) {
      failed(response);
    }
    remember();
    return { ...response, code };
  }

  // One at a time, so that each builds on the last.
  const inTurn = (request) => (lastPost = lastPost.then(request));
  const post = (address, extra) => inTurn(() => send(address, extra));
  const needsSaving = () => !isLeaving && !isSaved();
  const save = () => inTurn(() => needsSaving() && send(form.dataset.draft));
  // A page that is closing cannot wait its turn. The stamp keeps the order.
  const saveNow = () => needsSaving() && send(form.dataset.draft);

  async function upload(files) {
    byId("draft-status").textContent = "Uploading…";
    const response = await post(form.dataset.draft, { file: files });
    if (byId("draft-status").textContent === "Uploading…") byId("draft-status").textContent = "";
    if (!response.ok) return response;
    const wasTypedSince = work.read() !== response.code;
    // What was typed meanwhile goes to History too.
    const isConflict = Boolean(response.draft.compare);
    if (wasTypedSince) await post(form.dataset.draft, isConflict ? {} : { overrule: 1 });
    write(response.text, (html) => work.show(html, response.code));
    byId("own-download").hidden = isConflict || !form.elements.layout;
    if (wasTypedSince) await (isConflict ? edited(0) : choose());
    return response;
  }

  function choose() {
    edited(SAVE_AFTER_MILLISECONDS);
    return post(form.dataset.draft, { overrule: 1 });
  }

  // An edit that this tab made before it was reloaded.
  async function resume({ code, ...edit }) {
    const last = parseStamp(form.dataset.lastStamp);
    if (!edit.page || (last.page === edit.page && last.number >= edit.number)) return release();
    if (byId("borrowed")) {
      // The student has asked for other code since, so the edit is only sent on its way.
      const body = fill(new FormData(form), edit);
      work.fill(body, code);
      const { draft } = await inTurn(() => ask(form.dataset.draft, { method: "POST", body }));
      if (draft) {
        state = { ...state, base: draft.base ?? state.base };
        return remember();
      }
    }
    state = edit;
    write(code);
    edited(0);
  }

  form.addEventListener("formdata", ({ formData }) => fill(formData, state));
  form.addEventListener("input", ({ target }) => !isWriting && target.matches("#code textarea, #answers textarea, [type=range]") && edited());
  form.addEventListener("click", ({ target }) => target.matches("[data-choose]") && choose());
  document.addEventListener("visibilitychange", () => document.hidden && saveNow());
  addEventListener("online", save);
  addEventListener("pageshow", () => (isLeaving = false));
  addEventListener("signout", () => (isLeaving = true));
  beforeSignOut(async () => (await save(), isSaved()));

  addEventListener("beforeunload", (event) => {
    if (!needsSaving()) return;
    saveNow();
    event.preventDefault();
  });

  // Saving first spares the student the browser's warning.
  addEventListener("click", async (event) => {
    const link = event.target.closest("a[href]:not([target], [href^='#'])");
    const isPlain = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (!link || !isPlain || !needsSaving()) return;
    event.preventDefault();
    await Promise.race([save(), pause(LINK_WAIT_MILLISECONDS)]);
    location.assign(link.href);
  });

  if (held()) resume(held());
  else if (work.isChanged()) edited();

  // `leave` is for when the form goes the plain way, with the code in it.
  return { post, upload, leave: () => (isLeaving = true), isLeaving: () => isLeaving };
}
