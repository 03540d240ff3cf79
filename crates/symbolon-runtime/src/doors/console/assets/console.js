// Every page works without this. It keeps live parts fresh, and shows that a form is on its way.

const POLL_MS = 2000;
const HIDDEN_POLL_MS = 15000;
const TIMEOUT_MS = 20000;

const announcer = document.getElementById("announcer");
const offline = document.getElementById("offline");
let timer;
let isLeaving = false;

// Replaces the part of the page that is marked `data-live` with the server's newer one.
async function refresh(part) {
  const response = await fetch(part.dataset.live, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (isLeaving) return;
  if (response.redirected) {
    // The session has ended.
    location.assign(response.url);
    return;
  }
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.getElementById(part.id);
  if (!fresh || fresh.isEqualNode(part)) return;
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  part.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  document.title = page.title;
  if (fresh.dataset.announce !== part.dataset.announce) announcer.textContent = fresh.dataset.announce;
}

function schedule(delay) {
  clearTimeout(timer);
  timer = setTimeout(poll, delay);
}

async function poll() {
  const part = document.querySelector("[data-live]");
  if (!part) return;
  try {
    await refresh(part);
    offline.hidden = true;
  } catch {
    offline.hidden = isLeaving;
  }
  schedule(document.hidden ? HIDDEN_POLL_MS : POLL_MS);
}

schedule(POLL_MS);
document.addEventListener("visibilitychange", () => document.hidden || schedule(0));

document.addEventListener("submit", (event) => {
  if (isLeaving && event.target.method === "post") {
    event.preventDefault();
    return;
  }
  isLeaving = true;
  event.submitter?.classList.add("busy");
  announcer.textContent = "Working…";
});

function reset() {
  isLeaving = false;
  document.querySelectorAll(".busy").forEach((button) => button.classList.remove("busy"));
}

// The page may come back from the browser's history, or its loading may be stopped.
addEventListener("pageshow", reset);
globalThis.navigation?.addEventListener("navigateerror", reset);

// Empty filters stay out of the URL.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
}, true);
