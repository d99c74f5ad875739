// Drafts live on the server. This tab holds only what the server may not have yet, and only for one person.
// Every page loads this, so that it is gone when they sign out or someone else signs in.

const user = document.body.dataset.user;
const key = `draft:${location.pathname}`;

// Storage can be turned off or full, and the server's draft works without it.
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

withStorage((storage) => {
  if (!user || storage.getItem("user") === user) return;
  storage.clear();
  storage.setItem("user", user);
});
document.getElementById("sign-out")?.addEventListener("formdata", () => withStorage((storage) => storage.clear()));

// `bases` are what the server may hold if it never gets `text`.
export function hold(text, bases) {
  withStorage((storage) => storage.setItem(key, JSON.stringify({ text, bases })));
}

export function release() {
  withStorage((storage) => storage.removeItem(key));
}

// Nothing if the server's draft has moved on since, in another tab or on another device.
export function heldSince(serversText) {
  const held = withStorage((storage) => JSON.parse(storage.getItem(key)));
  return held?.bases.includes(serversText) ? held.text : null;
}
