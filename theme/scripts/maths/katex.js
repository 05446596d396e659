// KaTeX with its styles and fonts, as a script of its own that only pages with maths load.

/* global KATEX_STYLE -- theme/bundle.js fills it in */
import katex from "katex";

document.currentScript.payload = { render: katex.render, style: KATEX_STYLE };
