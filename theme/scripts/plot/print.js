// Puts every plot on paper. A browser does not wait for data when it prints, so the scenes of the
// plots that are off screen are worked out beforehand.

// Nobody may ever print, so no more than this is fetched on the chance.
const MOST_POINTS_AHEAD = 1_500_000;
// These are prepared while BokehJS loads; the others give way to the plots on screen.
const FIRST_PLOTS = 24;

const queues = new Set();

/** Keeps one `Plots` ready to print. `drawing` gives the promise of its work on screen. */
export class PrintQueue {
  #timer;

  constructor(allPlots, drawing) {
    Object.assign(this, { allPlots, drawing });
    queues.add(this);
  }

  /** The plots that the page now shows. */
  get plots() {
    return this.allPlots().filter(({ figure }) => figure.isConnected && !figure.hidden);
  }

  /** Starts over, once the view has been still for `delay` milliseconds. */
  restart(delay = 200) {
    clearTimeout(this.#timer);
    const timer = (this.#timer = setTimeout(() => this.#prepare(timer), delay));
  }

  close() {
    queues.delete(this);
  }

  async #prepare(timer) {
    let allowance = MOST_POINTS_AHEAD;
    for (const [position, plot] of this.plots.entries()) {
      if (position >= FIRST_PLOTS) await this.drawing();
      if (position % FIRST_PLOTS === FIRST_PLOTS - 1) await new Promise((go) => setTimeout(go));
      if (timer !== this.#timer) return;
      try {
        const cost = (await plot.content()).cost?.(plot.view) ?? 0;
        if (cost > allowance) continue;
        allowance -= cost;
        await plot.prepare();
      } catch {
        plot.outdate(true); // it tries again, and says why it fails, when it is drawn
      }
    }
  }
}

/** Prints the page once every plot has its data. */
export async function printPage() {
  await Promise.allSettled(everyPlot().map((plot) => plot.prepare()));
  print();
}

function everyPlot() {
  return [...queues].flatMap((queue) => queue.plots);
}

addEventListener("beforeprint", () => everyPlot().forEach((plot) => plot.addPrint()));
addEventListener("afterprint", () => everyPlot().forEach((plot) => plot.removePrint()));
addEventListener("keydown", (event) => {
  const asksToPrint = event.key === "p" && (event.ctrlKey || event.metaKey) && !event.altKey;
  if (!asksToPrint || !everyPlot().length) return;
  event.preventDefault();
  printPage();
});
