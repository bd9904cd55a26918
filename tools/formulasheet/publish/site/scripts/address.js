// Keeps a form in the page's address, so that it can be bookmarked and Back restores it.
"use strict";

/** Calls `show` whenever the form's controls change. The address says what they hold, not the browser's memory. */
formulasheetSite.keepInAddress = (form, show) => {
  const controls = [...form.elements].filter((control) => control.name);

  function read() {
    const stored = new URLSearchParams(location.search);
    for (const control of controls) {
      if (control.type === "checkbox") control.checked = stored.has(control.name);
      else control.value = stored.get(control.name) ?? "";
      if (control.selectedIndex === -1) control.selectedIndex = 0;
    }
    show();
  }

  form.autocomplete = "off";
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const address = new URL(location.href);
    address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    try {
      history.replaceState(null, "", address);
    } finally {
      show(); // Even if the browser finds that the address changes too often.
    }
  });
  addEventListener("pageshow", read);
  addEventListener("popstate", read);
  form.hidden = false;
  read();
};
