// The buttons that copy a deal, or the address of a game.

const NOTICE_MILLISECONDS = 2500;
let noticeTimer = null;

async function copy(text, what, otherwise) {
  try {
    await navigator.clipboard.writeText(text);
    element("notice").textContent = `Copied the ${what}.`;
  } catch {
    element("notice").textContent = `This browser did not let the page copy. ${otherwise}`;
  }
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => element("notice").replaceChildren(), NOTICE_MILLISECONDS);
}

for (const button of document.querySelectorAll("button.copy")) {
  const code = button.closest(".deal").querySelector("code");
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(code);
    copy(code.textContent, "deal", "The deal is selected.");
  });
}
element("link").addEventListener("click", () => {
  writeAddress();
  copy(location.href, "link", "The link is in the address bar.");
});
