// Filters the sheet by text and mark. While there is text, the formulas that fit stand in one list, the best first.
"use strict";

(() => {
  const form = document.querySelector(".fs-sheet-filter");
  if (!form) return;
  // A formula that lacks some of the words is shown if it has this share of the best score.
  const BESIDE_WHOLE_MATCHES = 0.75;
  const AMONG_PARTIAL_MATCHES = 0.5;

  const { text, mark, symbols } = form.elements;
  const ranked = document.querySelector(".fs-found");
  const advice = document.querySelector(".fs-advice");
  const entries = new Map(
    [...document.querySelectorAll(".fs-module .fs-entry")].map((entry) => [entry.dataset.id, entry]),
  );
  const modules = new Map([...entries.values()].map((entry) => [entry, entry.parentElement]));
  const links = new Map(
    [...document.querySelectorAll(".fs-jump a")].map((link) => [
      link,
      document.getElementById(decodeURIComponent(link.hash.slice(1))).parentElement,
    ]),
  );
  const hasMark = ({ dataset }) => !mark.value || dataset.status === mark.value || mark.value in dataset;
  let ranking;

  function fitting(query) {
    ranking ??= new formulasheetSite.Ranking(formulasheetIndex);
    const { found, unknown } = ranking.rank(query);
    const hasAll = ({ lacks }) => lacks.length === unknown.length;
    const least = found[0]?.score * (found.some(hasAll) ? BESIDE_WHOLE_MATCHES : AMONG_PARTIAL_MATCHES);
    const best = found.filter((match) => hasAll(match) || match.score >= least);
    return { matches: best.map(({ entry }) => entries.get(entry.id)), unknown };
  }

  function arrange(shown, isRanked) {
    if (ranked.children.length) for (const [entry, module] of modules) module.append(entry);
    if (isRanked) ranked.append(...shown);
    ranked.hidden = !isRanked;
    for (const entry of entries.values()) {
      entry.hidden = !shown.includes(entry);
      entry.classList.toggle("fs-full", symbols.checked);
    }
    for (const module of new Set(modules.values())) module.hidden = !module.querySelector(".fs-entry:not([hidden])");
  }

  /** A module's link leads to the whole module, so it leaves the text behind. */
  function pointLinks() {
    const address = new URL(location.href);
    if (address.searchParams.has("text")) address.searchParams.delete("text");
    for (const [link, module] of links) {
      address.hash = link.hash;
      link.href = address;
      link.hidden = ![...modules].some(([entry, own]) => own === module && hasMark(entry));
    }
  }

  function advise(matches, shown, unknown) {
    let words = "";
    if (matches.length && !shown.length) words = "Only formulas with another mark fit.";
    else if (unknown.length) words = `No formula mentions “${unknown.join("” or “")}”.`;
    else if (!shown.length) words = "No formula fits.";
    advice.querySelector("span").textContent = words;
    advice.hidden = !words;
    advice.querySelector("button").hidden = !text.value.trim() || !formulasheetSite.canSearch();
  }

  function filter() {
    const isRanked = text.value.trim() !== "";
    const { matches, unknown } = isRanked ? fitting(text.value) : { matches: [...entries.values()], unknown: [] };
    const shown = matches.filter(hasMark);
    arrange(shown, isRanked);
    pointLinks();
    if (entries.size) advise(matches, shown, unknown);
    const count = shown.length === entries.size ? entries.size : `${shown.length} of ${entries.size}`;
    form.querySelector("output").value = `${count} formula${entries.size === 1 ? "" : "s"}`;
  }

  formulasheetSite.keepInAddress(form, filter);
  text.addEventListener("input", () => {
    if (document.querySelector(".fs-modules").getBoundingClientRect().top < form.getBoundingClientRect().top)
      scrollTo(0, 0);
  });
  advice.querySelector("button").addEventListener("click", () => formulasheetSite.searchFor(text.value));
  document.querySelector(".fs-jump")?.addEventListener("click", ({ currentTarget, target }) => {
    if (target.closest("a")) currentTarget.hidePopover?.();
  });
})();
