// Drafts live on the server. This tab holds only what the server may not have yet, and only for one person.
// Every page loads this, so that it is gone when they sign out or someone else signs in.

const PREFIX = "draft:";
const UNSAVED = "Some of your code has not been saved, and signing out discards it. Sign out anyway?";

const user = document.body.dataset.user;
const key = PREFIX + location.pathname;
let settle = null;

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

export const hold = (edit) => withStorage((storage) => storage.setItem(key, JSON.stringify(edit)));
export const held = () => withStorage((storage) => JSON.parse(storage.getItem(key)));
export const release = () => withStorage((storage) => storage.removeItem(key));

// `save` is tried first, and gives whether the page's code is safe.
export function beforeSignOut(save) {
  settle = save;
}

document.getElementById("sign-out")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const isSaved = (await settle?.()) ?? true;
  const isHolding = withStorage((storage) => Object.keys(storage).some((name) => name.startsWith(PREFIX)));
  if ((!isSaved || isHolding) && !confirm(UNSAVED)) return;
  dispatchEvent(new Event("signout"));
  withStorage((storage) => storage.clear());
  event.target.submit();
});
