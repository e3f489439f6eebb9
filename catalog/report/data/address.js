// Keeps the game in the page's address, as #deal=HAND1/HAND2&trick=N.
// A new deal is a new entry in the browser's history, and a step only changes the present one.

const QUIET_MILLISECONDS = 350; // browsers refuse a page that rewrites its address too often
const gameIn = (hash) => new URLSearchParams(hash.slice(1));
const onlyDeal = element("deal").dataset.only; // of a page that is about one game
const firstDeal = onlyDeal ?? gameIn(document.querySelector(".deal .watch")?.hash ?? "").get("deal");
const addressOfGame = () => `#deal=${dealShown()}&trick=${slider.valueAsNumber}`;
let pendingAddress = null;

function writeAddress() {
  clearTimeout(pendingAddress);
  pendingAddress = null;
  if (game) history.replaceState(null, "", addressOfGame());
}

function rememberTrick() {
  pendingAddress ??= setTimeout(writeAddress, QUIET_MILLISECONDS);
}

function enterViewer() {
  element("viewer").scrollIntoView();
  (game ? slider : element("deal")).focus({ preventScroll: true });
}

function choose(text) {
  if (pendingAddress) writeAddress();
  if (load(text) && location.hash !== addressOfGame()) history.pushState(null, "", addressOfGame());
  enterViewer();
}

// The address of a section leaves the game as it is.
function followAddress() {
  clearTimeout(pendingAddress);
  pendingAddress = null;
  const named = gameIn(location.hash);
  if (named.has("deal")) {
    if (load(onlyDeal ?? named.get("deal"))) showTrick(Number.parseInt(named.get("trick"), 10) || 0);
    enterViewer();
  } else if (!location.hash || !game) {
    load(firstDeal ?? "");
  }
}

element("choose").addEventListener("submit", (event) => {
  event.preventDefault();
  choose(element("deal").value);
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link && pendingAddress) writeAddress();
  if (!link?.matches(".watch") || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  choose(gameIn(link.hash).get("deal"));
});
// The address of a file is a path on this machine, which is private and of no use to anybody else.
element("link").hidden = !["http:", "https:"].includes(location.protocol);
element("link").addEventListener("click", () => {
  writeAddress();
  copy(location.href, "link", "The link is in the address bar.");
});
addEventListener("hashchange", followAddress);
followAddress();
