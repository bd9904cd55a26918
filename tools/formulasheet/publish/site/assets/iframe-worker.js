// Browsers refuse to start a Worker from file://, and the theme's search runs in one.
// There, this stand-in runs the worker's script in a hidden frame.
"use strict";

if (location.protocol === "file:") {
  window.IFrameWorker = window.Worker = class extends EventTarget {
    #frame = document.createElement("iframe");
    #ready;

    constructor(address) {
      super();
      this.#frame.hidden = true;
      document.body.append(this.#frame);
      const scope = this.#frame.contentWindow;
      const load = (source) =>
        new Promise((onload, onerror) => {
          const script = Object.assign(scope.document.createElement("script"), { onload, onerror, async: false });
          script.src = new URL(source, location.href);
          scope.document.head.append(script);
        });
      scope.importScripts = (...sources) => Promise.all(sources.map(load));
      scope.postMessage = (data) => {
        const event = new MessageEvent("message", { data: structuredClone(data) });
        this.dispatchEvent(event);
        this.onmessage?.(event);
      };
      this.#ready = load(address).then(() => scope);
    }

    postMessage(data) {
      const copy = structuredClone(data);
      this.#ready.then((scope) => scope.dispatchEvent(new MessageEvent("message", { data: copy })));
    }

    terminate() {
      this.#frame.remove();
    }
  };
}
