// The web edition: searching by the book's numbers and topics, jumping to a place, and enlarging a figure.

(() => {
  const { make } = regbook;
  const KINDS = { s: "section", "§": "section", f: "figure", t: "table", ex: "exercise", er: "erratum", c: "chapter", a: "appendix" };
  const query = (new URLSearchParams(location.search).get("q") ?? "").trim().toLowerCase();

  // The names that a query such as "6.6.2", "Fig. 6.7" or "5.8.3:knn-accuracy" may stand for.
  function meant(places) {
    if (Object.hasOwn(places, query)) return [query];
    const [, word, number] = query.match(/^([a-z§]*?)\.? *((?:\d+|\ba)(?:\.\d+)*)\.?(?::.*)?$/) ?? [];
    if (!number) return [];
    const kind = KINDS[word.slice(0, 2)] ?? KINDS[word[0]];
    if (word && !kind) return [];
    const kinds = kind ? [kind] : ["chapter", "section", "figure", "table", "exercise", "erratum"];
    const names = kinds.map((one) => `${one} ${number}`).filter((name) => name in places);
    let holder = `section ${number}`;
    while (!(holder in places) && holder.includes(".")) holder = holder.replace(/\.\d+$/, "");
    const isSection = kinds.includes("section") && holder in places;
    return [...new Set(isSection ? [holder, ...names] : names)];
  }

  // The sections that teach a topic: where it is defined, and then the headings that name it.
  // Among equals, the chapter that names it most often comes first.
  function about(topics) {
    const words = (text) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ").replace(/s\b/g, "").trim()} `;
    const wanted = words(query);
    const rank = ([text, kind]) => (words(text) === wanted ? 0 : 1.5 - kind / 2);
    const found = topics.filter(([text]) => wanted.trim() && words(text).includes(wanted));
    const page = ([, , href]) => href.split("#")[0];
    const mentions = (topic) => found.filter((other) => page(other) === page(topic)).length;
    const ranked = [...found].sort((a, b) => rank(a) - rank(b) || mentions(b) - mentions(a));
    const sections = ranked.map(([, , href, title]) => [href, title]);
    return [...new Map(sections)].slice(0, 8);
  }

  regbook.search = (places, topics) => {
    const numbered = meant(places).map((name) => places[name]);
    if (numbered.length === 1) return location.replace(numbered[0][0]);
    const found = numbered.length ? numbered : about(topics);
    const items = found.map(([href, title]) => make("li", {}, make("a", { href }, title)));
    document.querySelector("#search-results").hidden = numbered.length > 0;
    if (found.length) document.querySelector("article").prepend(make("ul", { className: "places" }, ...items));
  };

  // Sphinx cuts its snippets from a page's source, which has raw TeX and the commands to install.
  function tidySnippets() {
    const asText = Search.htmlToText;
    Search.htmlToText = (html, anchor) => {
      const page = new DOMParser().parseFromString(html, "text/html");
      page.querySelectorAll(".offer, .running").forEach((part) => part.remove());
      return asText(page.body.innerHTML, anchor).replace(/\$\$[^]*?\$\$|\$[^$]*\$/g, "…");
    };
  }

  // Typesetting changes the height of what stands above the place that was asked for.
  function showTarget() {
    const target = location.hash && document.getElementById(decodeURIComponent(location.hash.slice(1)));
    if (!target) return;
    for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    target.querySelector(":scope > .collapsed")?.setAttribute("open", "");
    target.scrollIntoView({ behavior: "instant" });
  }

  function enlarge(figure) {
    const dialog = make("dialog", { className: "enlarged" }, make("img", { src: figure.src, alt: figure.alt }));
    dialog.onclick = () => dialog.close();
    // Sphinx's search highlighter cancels Escape, so the browser would not close it.
    dialog.onkeydown = (event) => ["Enter", " ", "Escape"].includes(event.key) && (event.preventDefault(), dialog.close());
    dialog.onclose = () => dialog.remove();
    document.body.appendChild(dialog).showModal();
  }

  let hasMoved = false;
  for (const event of ["wheel", "touchmove", "keydown"]) addEventListener(event, () => (hasMoved = true));
  addEventListener("typeset", () => hasMoved || showTarget());
  addEventListener("hashchange", showTarget);

  addEventListener("DOMContentLoaded", () => {
    if (query && document.querySelector("#search-results")) {
      document.head.append(make("script", { src: "_static/places.js" }));
      tidySnippets();
    }
    for (const figure of document.querySelectorAll(".output_subarea > img")) {
      figure.tabIndex = 0;
      figure.onclick = () => enlarge(figure);
      figure.onkeydown = (event) => event.key === "Enter" && (event.preventDefault(), enlarge(figure));
    }
    // Sphinx makes a menu's caption a heading, and gives it no level.
    for (const caption of document.querySelectorAll(".caption[role=heading]")) caption.setAttribute("aria-level", 2);
    for (const link of document.querySelectorAll(".running pre a")) link.replaceWith(link.href);
    for (const link of document.querySelectorAll(".toc-drawer a, .sidebar-drawer a")) {
      link.addEventListener("click", () => {
        for (const drawer of document.querySelectorAll(".sidebar-toggle")) drawer.checked = false;
      });
    }
  });
})();
