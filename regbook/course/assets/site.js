// The web edition: searching by the book's numbers, and enlarging a figure.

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

  regbook.search = (places) => {
    const found = meant(places).map((name) => places[name]);
    if (found.length === 1) return location.replace(found[0][0]);
    const items = found.map(([href, title]) => make("li", {}, make("a", { href }, title)));
    document.querySelector("#search-results").hidden = found.length > 0;
    if (found.length) document.querySelector("article").prepend(make("ul", { className: "places" }, ...items));
  };

  function enlarge(figure) {
    const dialog = make("dialog", { className: "enlarged" }, make("img", { src: figure.src, alt: figure.alt }));
    dialog.onclick = () => dialog.close();
    dialog.onclose = () => dialog.remove();
    document.body.appendChild(dialog).showModal();
  }

  addEventListener("DOMContentLoaded", () => {
    if (query && document.querySelector("#search-results")) {
      document.head.append(make("script", { src: "_static/places.js" }));
    }
    for (const figure of document.querySelectorAll("article figure img")) {
      figure.tabIndex = 0;
      figure.onclick = () => enlarge(figure);
      figure.onkeyup = ({ key }) => key === "Enter" && enlarge(figure);
    }
  });
})();
