// Material's search box asks a worker for its results. This hands it a port in the worker's place, at whose other end
// sheet.js answers, so that the search and the sheet's filter rank alike. Zensical's search is left alone.
"use strict";

window.formulasheetSearch = new MessageChannel();
window.Worker = new Proxy(window.Worker, {
  construct(Worker, [address, options]) {
    const isMaterials = /workers\/search\./.test(address) && document.querySelector("input.md-search__input");
    if (!isMaterials) return new Worker(address, options);
    formulasheetSearch.port1.start();
    return formulasheetSearch.port1;
  },
});
