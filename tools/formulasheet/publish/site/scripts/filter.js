// Filters the front page by text and mark. The filter is kept in the address, so it can be bookmarked.
"use strict";

(() => {
  const form = document.querySelector(".fs-filter");
  if (!form) return;
  const { text, mark, symbols } = form.elements;
  const folded = (words) => words.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const modules = [...document.querySelectorAll(".fs-module")].map((section) => ({
    section,
    entries: [...section.querySelectorAll(".fs-entry")].map((element) => ({
      element,
      words: folded(
        [section.querySelector("h2"), ...element.querySelectorAll(".fs-entry-name, .fs-entry-symbols")]
          .map((part) => part.textContent)
          .concat(element.dataset.names)
          .join(" "),
      ),
    })),
  }));

  function filter() {
    const wanted = folded(text.value).split(/\s+/);
    let shown = 0;
    let total = 0;
    for (const { section, entries } of modules) {
      for (const { element, words } of entries) {
        const hasMark = !mark.value || element.dataset.status === mark.value || mark.value in element.dataset;
        element.hidden = !(hasMark && wanted.every((word) => words.includes(word)));
        element.classList.toggle("fs-full", symbols.checked);
        if (!element.hidden) shown += 1;
        total += 1;
      }
      section.hidden = entries.every(({ element }) => element.hidden);
    }
    const count = shown === total ? total : `${shown} of ${total}`;
    form.querySelector("output").value = `${count} formula${total === 1 ? "" : "s"}`;
    for (const link of document.querySelectorAll(".fs-jump a")) {
      link.hidden = document.getElementById(decodeURIComponent(link.hash.slice(1))).parentElement.hidden;
    }
  }

  const stored = new URLSearchParams(location.search);
  text.value = stored.get("text") ?? "";
  mark.value = [...mark.options].some(({ value }) => value === stored.get("mark")) ? stored.get("mark") : "";
  symbols.checked = stored.has("symbols");
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    filter();
    const address = new URL(location.href);
    address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", address);
  });
  form.hidden = false;
  filter();
})();
