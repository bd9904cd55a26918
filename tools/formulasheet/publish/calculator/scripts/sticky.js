// Keeping the result in view at the foot of the screen, and the field that has the focus clear of it and of the header.
"use strict";

formulasheetForm.keepInView = (form) => {
  const { part } = formulasheetForm;
  const TALLEST = 1 / 3; // As a share of the screen. A taller result stays in its place.
  const [MARGIN, CAPTION] = [6, 24]; // In pixels: the room below a field, and above it.
  const [bar, flag] = [part(form, "bar"), part(form, "flag")];

  // With the row's note, if there is room for both.
  function reveal() {
    const focused = document.activeElement;
    if (!form.contains(focused) || !(bar.compareDocumentPosition(focused) & Node.DOCUMENT_POSITION_PRECEDING)) return;
    const [own, { top }] = [focused.getBoundingClientRect(), bar.getBoundingClientRect()];
    const row = focused.closest("[data-symbol]")?.getBoundingClientRect() ?? own;
    const bottom = row.bottom - own.top < TALLEST * top ? Math.max(row.bottom, own.bottom) : own.bottom;
    if (bottom > top && own.top < innerHeight) scrollBy({ top: bottom - top + MARGIN, behavior: "instant" });
    const header = document.querySelector(".md-header")?.getBoundingClientRect().bottom ?? 0;
    if (own.top < header && own.bottom > 0) scrollBy({ top: own.top - header - CAPTION, behavior: "instant" });
  }

  // A phone's keyboard covers the foot of the screen, which only the visual viewport tells.
  function place() {
    const { height, offsetTop, scale } = visualViewport;
    const covered = scale > 1.01 ? 0 : Math.max(0, document.documentElement.clientHeight - height - offsetTop);
    bar.style.setProperty("--covered", `${covered}px`);
    bar.classList.toggle("calculator-sticky", bar.offsetHeight <= TALLEST * height);
  }

  // The browser scrolls to a field after it has given it the focus.
  form.addEventListener("focusin", () => requestAnimationFrame(reveal));
  visualViewport.addEventListener("scroll", place);
  visualViewport.addEventListener("resize", () => {
    place();
    reveal();
  });

  // After each calculation. A result in view must not seem free of warnings that are out of view.
  return () => {
    const notes = [...form.querySelectorAll(".calculator-note:not(.calculator-aside, :empty)")];
    const count = form.querySelector('[data-symbol]:not([hidden]) [aria-invalid="true"]') ? 0 : notes.filter((note) => !note.closest("[hidden]")).length;
    flag.textContent = count ? `⚠ Read the ${count > 1 ? `${count} warnings` : "warning"}.` : "";
    place();
    reveal();
  };
};
