// The buttons that copy a deal or a command.

const NOTICE_MILLISECONDS = 2500;
const notice = document.getElementById("notice");
let noticeTimer = null;

async function copy(text, what, otherwise) {
  try {
    await navigator.clipboard.writeText(text);
    notice.textContent = `Copied the ${what}.`;
  } catch {
    notice.textContent = `This browser did not let the page copy. ${otherwise}`;
  }
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), NOTICE_MILLISECONDS);
}

for (const button of document.querySelectorAll("button.copy")) {
  const code = button.closest(".deal").querySelector("code");
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(code);
    copy(code.textContent, button.dataset.what, `The ${button.dataset.what} is selected.`);
  });
}
