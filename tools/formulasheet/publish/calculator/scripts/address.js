// The form's state as the query of the page's address. Keys have prefixes, because the search uses ?q= and ?h=.
//
//   for, from            the symbol to solve for, and the way
//   v.x, u.x, unit.x     a row. A unit that is not named is the symbol's own, and "?" is one that is yet to be chosen
//   all.x                a grid with its removed entries
//   examples, results    the symbols whose v is an example or an earlier result. Any other v was typed
//   in                   the result's unit, where that is not its row's
"use strict";

formulasheetForm.address = (() => {
  const { SOURCES } = formulasheetForm;
  const LISTS = { examples: SOURCES.example, results: SOURCES.result };
  const OWN_KEY = /^(?:(?:for|from)$|(?:v|u|unit)\.)/;
  const RETRY_MS = 500;

  // A row in view is always written, so that a link keeps its numbers if the record's examples change.
  function stateOf(fields, way) {
    const query = new URLSearchParams({ for: way.target, from: way.key });
    const written = [...fields.values()].filter((field) => !field.row.hidden || field.source !== SOURCES.example || field.grid);
    for (const field of fields.values()) {
      const { name, rowUnit } = field;
      if (written.includes(field)) query.set(`v.${name}`, field.text);
      if (field.allText) query.set(`all.${name}`, field.allText);
      if (field.u.value) query.set(`u.${name}`, field.u.value);
      if (field.unknownUnit) query.set(`unit.${name}`, "?");
      else if (written.includes(field) || name === way.target || rowUnit !== field.units[0]) query.set(`unit.${name}`, rowUnit.text);
      if (field.resultUnit) query.set("in", field.resultUnit.text);
    }
    for (const [key, source] of Object.entries(LISTS)) {
      const names = written.filter((field) => field.source === source).map(({ name }) => name);
      if (names.length) query.set(key, names.join("."));
    }
    return query.toString();
  }

  function restoreRow(field, query) {
    field.reset();
    if (![...query.keys()].some((key) => OWN_KEY.test(key))) return;
    const [value, all, u, unit] = ["v", "all", "u", "unit"].map((key) => query.get(`${key}.${field.name}`));
    field.chooseUnit((field.unitNamed(unit) ?? field.units[0]).text);
    if (value !== null) {
      const list = Object.keys(LISTS).find((key) => query.get(key)?.split(".").includes(field.name));
      field.text = value;
      field.source = LISTS[list] ?? SOURCES.typed;
    }
    if (all !== null && field.grid) field.allText = all;
    if (u !== null && field.offersU) field.u.value = u;
    if (unit !== null && !field.unitNamed(unit) && (value !== null || u !== null)) field.askForUnit();
  }

  let retry;

  // A browser limits how often the address changes, by an error or in silence. It is then tried again.
  function show(query) {
    const address = new URL(location.href);
    address.search = query;
    clearTimeout(retry);
    try {
      history.replaceState(history.state, "", address);
    } catch {
      // The next line sees to it.
    }
    if (location.search !== address.search) retry = setTimeout(() => show(query), RETRY_MS);
    return address.href;
  }

  return { restoreRow, show, stateOf };
})();
