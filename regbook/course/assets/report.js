// A report: every explorer is drawn at once, and every fold is open on paper.

(() => {
  for (const root of document.querySelectorAll(".regbook-player")) regbook.start(root);
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = [...document.querySelectorAll("details:not([open]):not(.folded)")];
    for (const fold of opened) fold.open = true;
  });
  addEventListener("afterprint", () => opened.forEach((fold) => (fold.open = false)));
})();
