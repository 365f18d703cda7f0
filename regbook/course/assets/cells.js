// What every page of rendered cells needs: JupyterLab's rules for mathematics, and scrolling by keyboard.

window.MathJax = {
  tex: { inlineMath: [["$", "$"], ["\\(", "\\)"]], displayMath: [["$$", "$$"], ["\\[", "\\]"]] },
  svg: { fontCache: "global" },
  options: {
    enableMenu: false,
    ignoreHtmlClass: "page|input|regbook-player|tex2jax_ignore|mathjax_ignore",
    processHtmlClass: "rendered_html|output_latex",
  },
  startup: {
    async pageReady() {
      await MathJax.startup.defaultPageReady();
      dispatchEvent(new Event("typeset"));
    },
  },
};

(() => {
  function offerScrolling() {
    const parts = "pre, .output_subarea, .wide, mjx-container[display], .numbers, .content";
    for (const part of document.querySelectorAll(parts)) {
      const scrolls = part.scrollWidth > part.clientWidth + 1 && getComputedStyle(part).overflowX !== "visible";
      if (scrolls) part.tabIndex = 0;
    }
  }

  addEventListener("DOMContentLoaded", () => {
    for (const table of document.querySelectorAll(".text_cell table")) {
      const holder = regbook.make("div", { className: "wide" });
      table.replaceWith(holder);
      holder.append(table);
    }
  });
  for (const event of ["load", "typeset", "resize", "toggle"]) addEventListener(event, offerScrolling, true);
})();
