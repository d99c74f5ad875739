// Keeps the progress of background work up to date, and shows the page afresh when that stage is over.

const PAUSE_MS = 1500;
const section = document.querySelector("[data-progress]");

async function look() {
  try {
    const response = await fetch(section.dataset.address);
    if (response.status < 500) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const fresh = page.querySelector(`[data-progress="${section.dataset.progress}"]`);
      if (!fresh) return location.replace(section.dataset.address);
      // Only when it has changed, so that a screen reader keeps its place.
      if (fresh.textContent !== section.textContent) section.replaceChildren(...fresh.childNodes);
    }
  } catch {
    // The server may be restarting, which the work survives.
  }
  setTimeout(look, PAUSE_MS);
}

if (section) setTimeout(look, PAUSE_MS);
