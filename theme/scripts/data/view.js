// What the reader has chosen to see. It lives in the URL, so that a link shows the same.

export class View {
  #values;
  #listeners = [];
  #inUrl;
  #pendingSave;

  /** With `fixed` values, as for a plot in a write-up, the URL is left alone. */
  constructor(fixed) {
    this.#inUrl = !fixed;
    this.#values = new URLSearchParams(fixed ?? location.search);
  }

  get(name) {
    return this.#values.get(name) ?? "";
  }

  all(name) {
    return this.#values.getAll(name);
  }

  /** An empty value, or an empty list, takes the name out. */
  set(changes) {
    for (const [name, value] of Object.entries(changes)) {
      this.#values.delete(name);
      for (const item of [value].flat()) if (item) this.#values.append(name, item);
    }
    // Browsers refuse more than a few changes of the URL a second, and a slider makes more.
    if (this.#inUrl && !this.#pendingSave) {
      this.#save();
      this.#pendingSave = setTimeout(() => {
        this.#pendingSave = null;
        this.#save();
      }, 300);
    }
    for (const [names, listener] of this.#listeners) {
      if (names.some((name) => name in changes)) listener();
    }
  }

  on(names, listener) {
    this.#listeners.push([names, listener]);
  }

  #path = location.pathname;

  #save() {
    if (location.pathname !== this.#path) return;
    const query = String(this.#values).replaceAll("%2F", "/").replaceAll("%2C", ",");
    history.replaceState(history.state, "", this.#path + (query && `?${query}`) + location.hash);
  }

  get smoothing() {
    return Math.min(Math.max(Number(this.get("smooth")) || 0, 0), 0.999);
  }

  /** The zoomed range, if it is one of this axis. */
  zoomOf(axis) {
    const [start, end, zoomed] = this.get("zoom").split(",");
    return zoomed === axis && Number(start) < Number(end) ? [Number(start), Number(end)] : null;
  }
}
