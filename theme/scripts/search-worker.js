// Starts Material's search worker only when the reader begins to search, since indexing a large
// site takes seconds, and from a blob, since a file:// page may not start a worker from a file.

export function adoptSearchWorker(fileName, source) {
  const BrowserWorker = window.Worker;
  const searching = new Promise((resolve) => {
    if (new URLSearchParams(location.search).has("q")) resolve();
    document.addEventListener(
      "focusin",
      (event) => event.target.matches(".md-search__input") && resolve(),
    );
  });
  window.Worker = class extends BrowserWorker {
    constructor(url, options) {
      const isSearch = String(url).endsWith(fileName);
      super(
        isSearch ? URL.createObjectURL(new Blob([source], { type: "text/javascript" })) : url,
        options,
      );
      if (isSearch)
        this.postMessage = (message) => searching.then(() => super.postMessage(message));
    }
  };
}
