// Adds the written answers, which shared/_answers.html draws, to the work that autosave.js keeps.

import { ask } from "./requests.js";

const ANSWERED = "\0\0"; // No box holds it, so it tells work with answers from code alone.
const PREVIEW_MILLISECONDS = 400;

const textsIn = (root) => Object.fromEntries([...root.querySelectorAll("#answers textarea")].map((box) => [box.name, box.value]));
const parse = (work) => (work.startsWith(ANSWERED) ? JSON.parse(work.slice(ANSWERED.length)) : [work, {}]);

function keepPreview(box, address) {
  let timer;
  async function draw() {
    const text = box.value;
    const body = new URLSearchParams({ csrf_token: box.form.elements.csrf_token.value, text });
    const response = await ask(address, { method: "POST", body });
    const preview = box.parentElement.querySelector(".preview");
    if (text === box.value) preview[response.ok ? "innerHTML" : "textContent"] = response.ok ? response.text : "There is no preview just now.";
  }
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(draw, PREVIEW_MILLISECONDS);
  });
  if (box.value !== box.defaultValue) draw();
}

export function withAnswers(root, code) {
  const boxes = [...root.querySelectorAll("textarea")];
  for (const box of boxes) keepPreview(box, root.dataset.preview);

  function writeTexts(texts) {
    for (const box of boxes.filter(({ name, value }) => name in texts && texts[name] !== value)) {
      box.value = texts[box.name];
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }

  const work = {
    ...code,
    read: () => ANSWERED + JSON.stringify([code.read(), textsIn(root)]),
    isChanged: () => code.isChanged() || boxes.some((box) => box.value !== box.defaultValue),
    write(held) {
      const [source, texts] = parse(held);
      code.write(source);
      writeTexts(texts);
    },
    fill(body, held) {
      const [source, texts] = parse(held);
      code.fill(body, source);
      for (const [name, text] of Object.entries(texts)) body.set(name, text);
    },
  };
  if (code.show) {
    // An upload replaces only the answers that its notebook holds.
    work.show = (html, sent) => {
      const [source, before] = parse(sent);
      const after = textsIn(Object.assign(document.createElement("template"), { innerHTML: html }).content);
      code.show(html, source);
      writeTexts(Object.fromEntries(Object.entries(after).filter(([name, text]) => text !== before[name])));
    };
  }
  return work;
}
