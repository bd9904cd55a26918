// Answers the theme's search box, over the port of search-worker.js, with formulas, lessons and sources.
"use strict";

(() => {
  const { Ranking, wordsOf, folded, stem } = formulasheetSite;
  const [SETUP, READY, QUERY, RESULT] = [0, 1, 2, 3]; // The messages of Material's worker.
  const WEIGHT_OF_OTHER_PAGES = 0.7;
  const LEAST_SHARE = 0.25; // Of the best score, for what lacks some of the words.
  const EXCERPT_WORDS = 45;

  const box = document.querySelector("input.md-search__input");
  const indexAddress = document.currentScript.src.replace(/[^/]*$/, "formula-index.js");
  const pageOf = (location) => location.split("#")[0];
  const escaped = (text) => Object.assign(document.createElement("span"), { textContent: text }).innerHTML;

  function paragraphsOf(html) {
    const spaced = html
      .replace(/<\/?(p|li|pre)>/g, "\n")
      .replaceAll("<sup>", "^")
      .replaceAll("<sub>", "_");
    const template = Object.assign(document.createElement("template"), { innerHTML: spaced });
    return template.content.textContent.split("\n").filter((line) => line.trim());
  }

  async function rankingOf(sections) {
    if (!window.formulasheetIndex) {
      await new Promise((onload, onerror) =>
        document.head.append(Object.assign(document.createElement("script"), { src: indexAddress, onload, onerror })),
      );
    }
    const formulas = formulasheetIndex.map((entry) => ({ ...entry, location: `formulas/${entry.id}.html` }));
    const known = new Set(formulas.map(({ location }) => location));
    const others = sections
      .filter(({ location }) => !known.has(pageOf(location)))
      .map(({ location, title, text }) => ({
        location,
        title: paragraphsOf(title),
        notes: paragraphsOf(text),
        weight: WEIGHT_OF_OTHER_PAGES,
      }));
    const entries = [...formulas, ...others];
    return { ranking: new Ranking(entries), pages: new Map(entries.map((entry) => [entry.location, entry])) };
  }

  const hitsIn = (text, stems) => wordsOf(text).filter(([word]) => stems.has(stem(folded(word))));

  function highlighted(text, stems) {
    let [html, start] = ["", 0];
    for (const { 0: word, index } of hitsIn(text, stems)) {
      html += `${escaped(text.slice(start, index))}<mark>${escaped(word)}</mark>`;
      start = index + word.length;
    }
    return html + escaped(text.slice(start));
  }

  /** The sentence that has most of the words, and those after it while there is room. Math is never cut short. */
  function excerpt({ notes = [], captions = [], meanings = [], keywords = [] }, stems) {
    const prose = [...notes, ...captions, ...meanings];
    const isOnlyInKeywords = !hitsIn(prose.join(" "), stems).length && hitsIn(keywords.join(" "), stems).length;
    const paragraphs = isOnlyInKeywords || !prose.length ? [keywords.join("; ")] : prose;
    const sentences = paragraphs.map((paragraph) => paragraph.split(/(?<=[.?!])\s+/));
    const runs = sentences.flatMap((all) => all.map((_, start) => all.slice(start)));
    const worth = runs.map(([first]) => new Set(hitsIn(first, stems).map(([word]) => stem(folded(word)))).size);
    let [text, ...following] = runs[worth.indexOf(Math.max(...worth))];
    while (following.length && wordsOf(text + following[0]).length <= EXCERPT_WORDS) text += ` ${following.shift()}`;
    return `<p>${highlighted(text, stems)}</p>`;
  }

  /** For each page, its sections that fit, and the page itself, which the theme shows as their heading. */
  function results({ ranking, pages }, query) {
    const { found, stems } = ranking.rank(query);
    const shown = ({ entry, score, lacks }) => ({
      location: entry.location,
      title: highlighted([entry.id, ...entry.title].join(" ").trim(), stems),
      text: excerpt(entry, stems),
      score,
      terms: Object.fromEntries(lacks.map((word) => [word, false])),
    });
    const fitting = found.filter(({ score, lacks }) => !lacks.length || score >= LEAST_SHARE * found[0].score);
    return [...new Set(fitting.map(({ entry }) => pageOf(entry.location)))].map((page) => {
      const matches = fitting.filter(({ entry }) => pageOf(entry.location) === page);
      const hasPage = matches.some(({ entry }) => entry.location === page);
      return [...matches, ...(hasPage ? [] : [{ entry: pages.get(page), score: 0, lacks: [] }])].map(shown);
    });
  }

  if (window.formulasheetSearch) {
    const port = formulasheetSearch.port2;
    let sections, prepared;
    port.onmessage = async ({ data: { type, data } }) => {
      if (type === SETUP) {
        sections = data.docs;
        port.postMessage({ type: READY });
      } else if (type === QUERY) {
        if (data.trim()) prepared ??= rankingOf(sections);
        const ready = await prepared; // Even for an empty query, so that the answers keep their order.
        port.postMessage({ type: RESULT, data: { items: data.trim() ? results(ready, data) : [] } });
      }
    };
  }

  // The theme looks at its box only when a key goes up, so it misses what is pasted, dropped or dictated.
  box?.addEventListener("input", () => box.dispatchEvent(new KeyboardEvent("keyup")));

  const button = document.querySelector(".md-search__button"); // Zensical has this in place of a box.
  formulasheetSite.canSearch = () => Boolean(box ?? button);
  formulasheetSite.searchFor = (query) => {
    if (box) Object.assign(box, { value: query }).focus();
    else button.click();
  };
})();
