// Filters the evidence overview by what each check ran on, and by its kind. The address holds the filter.
"use strict";

(() => {
  const form = document.querySelector(".fs-overview-filter");
  if (!form) return;
  const { ran_on: ranOn, kind } = form.elements;
  const table = document.querySelector(".fs-overview");
  const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
  const visible = (elements) => [...elements].filter((element) => !element.hidden).length;

  const fits = ({ dataset }) =>
    (!ranOn.value || dataset.ranOn.split(",").includes(ranOn.value)) && (!kind.value || dataset.kind === kind.value);

  function filterRow(row) {
    const checks = row.querySelectorAll("[data-ran-on]");
    for (const check of checks) check.hidden = !fits(check);
    const shown = visible(checks);
    row.hidden = Boolean(ranOn.value || kind.value) && !shown;
    if (row.nextElementSibling?.matches(".fs-overview-remarks")) row.nextElementSibling.hidden = row.hidden;
    // The resolution and the span may come from a check that is filtered out.
    const others = row.querySelector(".fs-overview-others");
    others.hidden = shown === checks.length;
    others.textContent = `and ${counted(checks.length - shown, "other check")}`;
  }

  function filter() {
    const rows = table.querySelectorAll(".fs-overview-row");
    const checks = table.querySelectorAll("[data-ran-on]");
    rows.forEach(filterRow);
    for (const module of table.tBodies) module.hidden = !visible(module.querySelectorAll(".fs-overview-row"));
    const isFiltered = Boolean(ranOn.value || kind.value);
    const tally = (all, noun) => (isFiltered ? `${visible(all)} of ` : "") + counted(all.length, noun);
    form.querySelector("output").value = `${tally(checks, "check")}, in ${tally(rows, "formula")}`;
    form.classList.toggle("fs-is-set", isFiltered);
  }

  formulasheetSite.keepInAddress(form, filter);
})();
