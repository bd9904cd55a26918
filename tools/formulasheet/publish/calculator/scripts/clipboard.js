// Copying: a link, a result, and a formula's code.
"use strict";

formulasheetForm.clipboard = (() => {
  // If the clipboard refuses, `otherwise` is called and gives the message to show.
  async function copy(text, status, otherwise) {
    try {
      await navigator.clipboard.writeText(text);
      status.textContent = "Copied.";
      setTimeout(() => (status.textContent = ""), 2500);
    } catch {
      status.textContent = otherwise();
    }
  }

  // A result is shown with minus signs, which a spreadsheet or a program would not read.
  function copyWithHyphens(event) {
    const selected = getSelection().toString();
    if (event.target.tagName === "INPUT" || !selected.includes("−")) return;
    event.clipboardData.setData("text/plain", selected.replaceAll("−", "-"));
    event.preventDefault();
  }

  function startExport(block) {
    const [button, code, status] = ["button", "pre", '[role="status"]'].map((each) => block.querySelector(each));
    button.hidden = false;
    button.addEventListener("click", () =>
      copy(code.textContent, status, () => {
        block.querySelector("details").open = true;
        getSelection().selectAllChildren(code);
        return "Selected: copy it by hand.";
      }),
    );
  }

  return { copy, copyWithHyphens, startExport };
})();
