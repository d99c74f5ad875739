// The lesson page's requests. One that fails gives a sentence to show, and never throws.

const PATIENCE_MILLISECONDS = 30_000;
const UNREACHABLE = "The server could not be reached. Your work is still here: please try again.";

export const RETRY_MILLISECONDS = 3000;
export const SIGN_IN_STATUSES = [400, 401];
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// The status is 0 if the server was not reached.
export async function ask(address, { patience = PATIENCE_MILLISECONDS, ...options } = {}) {
  try {
    const signal = AbortSignal.timeout(patience);
    const response = await fetch(address, { headers: { "X-Fragment": "1" }, signal, ...options });
    const { ok, status, headers } = response;
    // Our refusals are a sentence. A page in its place comes from a proxy.
    if (ok || headers.get("Content-Type")?.startsWith("text/plain")) {
      return { ok, status, text: await response.text(), draft: JSON.parse(headers.get("X-Draft")) };
    }
  } catch {
    // as for a proxy's page
  }
  return { ok: false, status: 0, text: UNREACHABLE };
}
