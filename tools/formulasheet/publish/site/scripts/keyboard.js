// The theme's controls, for a reader with only a keyboard. Its buttons are labels of hidden checkboxes.
"use strict";

(() => {
  const isShown = (element) => element.getClientRects().length > 0;

  function makeButton(label, name) {
    label.tabIndex = 0;
    label.setAttribute("role", "button");
    if (name) label.setAttribute("aria-label", name);
    label.addEventListener("keydown", (event) => {
      if (event.target !== label || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      event.stopPropagation(); // The theme would click it again.
      label.click();
    });
  }

  function makeOpener(label, name) {
    const tell = () => label.setAttribute("aria-expanded", label.control.checked);
    makeButton(label, name);
    label.control.addEventListener("change", tell);
    tell();
  }

  // The drawer is a stack of panes: a section or the table of contents slides over the list that names it.
  function setUpDrawer(button, drawer) {
    const toggle = button.control;
    const isOpen = () => toggle.checked && isShown(button);

    function stops(pane = drawer.querySelector("nav")) {
      const isOwn = (part) => isShown(part) && paneOf(part.parentElement) === pane;
      const own = (selector) => [...pane.querySelectorAll(selector)].filter(isOwn);
      const [above] = own(".md-nav__toggle:checked ~ nav");
      return above ? stops(above) : own("a[href], [role=button]");
    }

    function paneOf(element) {
      return element.closest(".md-nav__toggle ~ nav, .md-nav--primary");
    }

    function enter() {
      const all = stops();
      (all.find((stop) => stop.matches(".md-nav__link")) ?? all[0])?.focus({ preventScroll: true });
    }

    makeOpener(button, drawer.querySelector("nav").getAttribute("aria-label"));
    for (const label of drawer.querySelectorAll("label[for]:not([for=__drawer])")) {
      if (label.control) makeOpener(label);
    }
    toggle.addEventListener("change", () => {
      if (isOpen()) enter();
      else if (drawer.contains(document.activeElement)) button.focus({ preventScroll: true });
    });
    drawer.addEventListener("change", () => isOpen() && enter());
    document.addEventListener("keydown", (event) => {
      if (!isOpen()) return;
      if (event.key === "Escape") {
        toggle.click();
        button.focus({ preventScroll: true });
      } else if (event.key === "Tab") {
        event.preventDefault();
        const all = stops();
        const place = all.indexOf(document.activeElement);
        all.at(event.shiftKey ? Math.max(place, 0) - 1 : (place + 1) % all.length)?.focus();
      }
    });
  }

  // On a narrow screen the search box is out of sight, and the button stands for it.
  function setUpSearch(button) {
    const box = document.querySelector(".md-search__input");
    if (!box) return makeButton(button); // Zensical names the button, and its dialog looks after the focus.
    makeOpener(button, box.getAttribute("aria-label"));
    document.addEventListener("keydown", (event) => {
      if (event.key === "Tab") box.tabIndex = isShown(button) ? -1 : 0;
      if (event.key === "Escape" && button.control.checked && isShown(button)) button.focus();
    });
  }

  // Each scheme has its own label, and only one of them is shown.
  function setUpColours(form) {
    for (const choice of form.querySelectorAll("input")) choice.hidden = true;
    for (const label of form.querySelectorAll("label")) makeButton(label, label.title);
    form.addEventListener("change", () => form.querySelector("label:not([hidden])")?.focus());
  }

  // A browser scrolls to the focus, but takes no account of a header or a column that stays in place over it.
  function uncover(element) {
    const [line] = element.getClientRects();
    if (!line || !element.matches(".md-container :focus-visible")) return;
    const corner = [line.left + Math.min(line.width / 2, 8), line.top + Math.min(line.height / 2, 8)];
    if (element.contains(document.elementFromPoint(...corner))) return;
    const fits = line.height < innerHeight / 2;
    element.scrollIntoView({ block: fits ? "center" : "nearest", inline: "center", behavior: "instant" });
  }

  const menu = document.querySelector(".md-header__button[for=__drawer]");
  const drawer = document.querySelector(".md-sidebar--primary");
  const search = document.querySelector(".md-header__button[for=__search]");
  if (menu && drawer) setUpDrawer(menu, drawer);
  if (search) setUpSearch(search);
  document.querySelectorAll("[data-md-component=palette]").forEach(setUpColours);
  document.addEventListener("keyup", (event) => event.key === "Tab" && uncover(document.activeElement));
})();
