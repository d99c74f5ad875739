// Files and folders that are chosen or dropped. Of a folder only the code is sent, and never its data sets.

const CODE = /\.(py|ipynb)$/i;
const LITTER = /(^|\/)(\.|(__pycache__|site-packages|node_modules|__MACOSX)(\/|$))/;

const isWanted = (path) => CODE.test(path) && !LITTER.test(path);
const under = (path, file) => new File([file], path);

async function codeIn(entry) {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) return isWanted(path) ? [under(path, await new Promise((...ends) => entry.file(...ends)))] : [];
  const [reader, found] = [entry.createReader(), []];
  while (!LITTER.test(path)) {
    const batch = await new Promise((...ends) => reader.readEntries(...ends));
    if (!batch.length) break;
    for (const inner of batch) found.push(...(await codeIn(inner)));
  }
  return found;
}

export function onFiles(form, take) {
  form.addEventListener("change", ({ target }) => {
    if (target.type !== "file" || !target.files.length) return;
    const files = [...target.files];
    target.value = "";
    const inFolder = files.filter((file) => isWanted(file.webkitRelativePath)).map((file) => under(file.webkitRelativePath, file));
    take(target.webkitdirectory ? inFolder : files);
  });

  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  // Anywhere on the page, since the browser would otherwise leave it for the file.
  addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), form.classList.add("dropping")));
  addEventListener("dragleave", () => form.classList.remove("dropping"));
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.stopPropagation(); // The editor would paste the file's text.
    form.classList.remove("dropping");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry()?.isDirectory ? codeIn(item.webkitGetAsEntry()) : item.getAsFile()));
    take((await Promise.all(found)).flat());
  }, { capture: true });
}
