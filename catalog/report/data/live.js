// Fetches the live page again every few seconds, and says so plainly when that fails.

const live = document.getElementById("live");
const lost = document.getElementById("lost");
const MILLISECONDS = 1000 * live.dataset.seconds;
let heardAt = new Date();

async function update() {
  try {
    const answer = await fetch(location.pathname, { signal: AbortSignal.timeout(6 * MILLISECONDS) });
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const fresh = page.getElementById("live");
    if (getSelection().isCollapsed) live.replaceChildren(...fresh.childNodes);
    heardAt = new Date();
    lost.hidden = true;
  } catch {
    lost.querySelector("span").textContent = heardAt.toLocaleString();
    lost.hidden = false;
  }
  setTimeout(update, MILLISECONDS);
}

setTimeout(update, MILLISECONDS);
