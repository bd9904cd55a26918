// Filters the index of symbols by sign, name, meaning or a formula's ID.
"use strict";

(() => {
  const form = document.querySelector(".fs-symbol-filter");
  if (!form) return;
  const body = document.querySelector(".fs-symbol-index tbody");
  const rows = [...body.rows];
  let ranking;

  function fitting(query) {
    ranking ??= new formulasheetSite.Ranking(
      rows.map((row) => ({
        row,
        symbols: [row.dataset.name, row.dataset.sign],
        meanings: [row.dataset.meaning],
        notes: [...row.querySelectorAll("a")].map((link) => link.textContent),
      })),
    );
    return ranking
      .rank(query)
      .found.filter(({ lacks }) => !lacks.length)
      .map(({ entry }) => entry.row);
  }

  formulasheetSite.keepInAddress(form, () => {
    const query = form.elements.text.value;
    const shown = query.trim() ? fitting(query) : rows;
    const isAsItWas = shown.length === body.rows.length && shown.every((row, index) => row === body.rows[index]);
    if (!isAsItWas) body.replaceChildren(...shown);
    form.querySelector("output").value = shown === rows ? "" : `${shown.length} of ${rows.length}`;
  });
})();
