// A box that scrolls is a tab stop for just as long as it overflows. Left alone, each browser has its own rule.
"use strict";

(() => {
  const SCROLLS = /auto|scroll/;
  const NO_BOXES = "math, svg, input, select, textarea, [hidden], details:not([open]) > :not(summary)";
  const named = new WeakSet();

  function* boxesIn(parent) {
    for (const element of parent.children) {
      if (element.matches(NO_BOXES)) continue;
      const { overflowX, overflowY } = getComputedStyle(element);
      const [across, down] = [SCROLLS.test(overflowX), SCROLLS.test(overflowY)];
      if (across || down) {
        const isTooWide = across && element.scrollWidth > element.clientWidth;
        yield [element, isTooWide || (down && element.scrollHeight > element.clientHeight)];
      }
      yield* boxesIn(element);
    }
  }

  function nameOf(box) {
    if (box.matches("pre, code")) return "Scrolling code";
    if (box.querySelector("table")) return "Scrolling table";
    return box.querySelector(":scope > math") ? "Scrolling math" : "Scrolling box";
  }

  // A paragraph, a list or a form keeps its own role.
  function mark(box, overflows) {
    const tabindex = overflows ? "0" : "-1";
    if (box.getAttribute("tabindex") !== tabindex) box.setAttribute("tabindex", tabindex);
    if (overflows && box.matches(":is(div, span, pre, code):not([role], [aria-label], [aria-labelledby])")) {
      box.setAttribute("role", "group");
      box.setAttribute("aria-label", nameOf(box));
      named.add(box);
    } else if (!overflows && named.delete(box)) {
      box.removeAttribute("role");
      box.removeAttribute("aria-label");
    }
  }

  // All are measured before any is changed, so the page is laid out once.
  const measured = () => [...document.querySelectorAll(".md-content")].flatMap((page) => [...boxesIn(page)]);

  // Measuring just before the focus moves covers every cause of a change, and costs other readers nothing.
  function beforeTab(event) {
    if (event.key !== "Tab") return;
    for (const [box, overflows] of measured()) mark(box, overflows);
  }

  // A screen reader comes to a box without Tab.
  async function onLoad() {
    await document.fonts.ready;
    for (const [box, overflows] of measured()) if (overflows) mark(box, true);
  }

  addEventListener("keydown", beforeTab, true);
  addEventListener("load", onLoad);
})();
