// What the reader has chosen to see. It lives in the URL, so that a link shows the same.

import { pageContent } from "../material.js";

const viewOfPage = new WeakMap();

/** The one view that a page keeps in its address. */
export function pageView() {
  const page = pageContent();
  if (!viewOfPage.has(page)) viewOfPage.set(page, new View());
  return viewOfPage.get(page);
}

/** Named values, with listeners for their changes. */
export class View {
  #values;
  #listeners = new Set();
  #inUrl;
  #pendingSave;
  #path = location.pathname;

  /** With `fixed` values, as for a plot in a write-up, the URL is left alone. */
  constructor(fixed) {
    this.#inUrl = !fixed;
    this.#values = new URLSearchParams(fixed ?? location.search);
    if (!this.#inUrl) return;
    addEventListener("popstate", () => this.#readAddress());
    // A link within the page takes the address as it stands, so that must not lag behind.
    addEventListener("click", () => this.#pendingSave && this.#save(), { capture: true });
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
    this.#notify((name) => name in changes);
  }

  /** Calls `listener`, until `signal` aborts, when a name is set or changes with Back or Forward. */
  on(names, listener, signal) {
    const entry = [names, listener];
    this.#listeners.add(entry);
    signal?.addEventListener("abort", () => this.#listeners.delete(entry));
  }

  #notify(hasChanged) {
    for (const [names, listener] of [...this.#listeners]) if (names.some(hasChanged)) listener();
  }

  #readAddress() {
    if (location.pathname !== this.#path) return;
    const before = this.#values;
    this.#values = new URLSearchParams(location.search);
    this.#notify((name) => String(before.getAll(name)) !== String(this.all(name)));
  }

  #save() {
    if (location.pathname !== this.#path) return;
    const query = String(this.#values).replaceAll("%2F", "/").replaceAll("%2C", ",");
    history.replaceState(history.state, "", this.#path + (query && `?${query}`) + location.hash);
  }

  get smoothing() {
    return Math.min(Math.max(Number(this.get("smooth")) || 0, 0), 0.999);
  }

  /** The zoomed range of an axis, if it has one. */
  zoomOf(axis) {
    const zoom = this.all("zoom").find((one) => axisOf(one) === axis);
    const range = zoom?.split(",", 2).map(Number);
    return range?.every(Number.isFinite) && range[0] < range[1] ? range : null;
  }

  /** Sets the zoomed range of one axis, or with no range resets it. */
  zoomTo(axis, range) {
    const others = this.all("zoom").filter((one) => axisOf(one) !== axis);
    this.set({ zoom: [...others, range && [...range, axis].join()] });
  }
}

const axisOf = (zoom) => zoom.split(",").slice(2).join();
