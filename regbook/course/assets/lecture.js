// The lecture view: slides, keys, and saving a picture.

(() => {
  const screens = [...document.querySelectorAll("section.slide")];
  const look = document.body.classList;
  const chosen = new Map(); // for each player, the control that the keys move
  const [LARGEST, SMALLEST] = [30, 18]; // lettering, in twentieths of a rem
  let place = 0;
  let usesLetters = true;

  const root = () => screens[place].querySelector(".regbook-player");
  const player = () => root()?.player;
  const control = () => chosen.get(player());

  // The address keeps the place and the look, so that a reload does too.
  function remember() {
    history.replaceState(null, "", `#${place + 1}${look.contains("dark") ? "-dark" : "-light"}`);
  }

  async function show(wanted) {
    place = Math.min(Math.max(wanted, 0), screens.length - 1);
    screens.forEach((screen, index) => (screen.hidden = index !== place));
    document.querySelector("nav output").value = `${place + 1} / ${screens.length}`;
    look.remove("notes");
    remember();
    offerControls();
    fit();
    if (root()) await regbook.start(root());
    const all = player()?.controls;
    if (all) choose(control() ?? all.find((one) => !one.menu) ?? all[0]);
  }

  const within = (selector) => [...screens[place].querySelectorAll(selector)];
  const answers = () => within(".content .text_cell > details");

  function offerControls() {
    const help = root() ? "← → move · Shift: faster · ↑ ↓ next control" : "← → turn the page";
    document.querySelector("nav .help").textContent = help;
    const offer = (selector, is) => document.querySelectorAll(selector).forEach((button) => (button.hidden = !is));
    offer("[data-key=r]", answers().length);
    offer("[data-key=t]", within("aside").length);
    offer("[data-save=png], [data-save=svg]", root());
  }

  // Use the largest lettering at which the slide fits, even with its longest answer showing.
  function fit() {
    const [content] = within(".content");
    const folds = answers();
    const wasOpen = folds.map((fold) => fold.open);
    const parts = [content, ...within(".content :is(pre, .wide, .output_subarea, mjx-container[display])")];
    const spills = () =>
      content.scrollHeight > content.clientHeight + 1 || parts.some((part) => part.scrollWidth > part.clientWidth + 1);
    for (const code of within(".content .input pre")) { // One long line must not shrink all the rest.
      const longest = Math.max(...code.textContent.split("\n").map((line) => line.length));
      code.style.fontSize = `min(0.9em, ${145 / Math.min(longest, 100)}vw)`;
    }
    const spillsAt = (size) => {
      content.style.setProperty("--size", `${size / 20}rem`);
      return (folds.length ? folds : [null]).some((open) => {
        for (const fold of folds) fold.open = fold === open;
        return spills();
      });
    };
    let size = LARGEST;
    while (spillsAt(size) && size > SMALLEST) size--;
    content.dataset.fits = !spillsAt(size);
    folds.forEach((fold, index) => (fold.open = wasOpen[index]));
    if (content.dataset.fits === "false") content.tabIndex = 0;
  }

  function next() {
    const [hidden] = within(".fragment:not(.shown)");
    if (hidden) hidden.classList.add("shown");
    else show(place + 1);
  }

  function previous() {
    const last = within(".fragment.shown").pop();
    if (last) last.classList.remove("shown");
    else show(place - 1);
  }

  // Each press shows what is said of the next choice.
  function reveal() {
    const folds = answers();
    const wanted = folds.findIndex((fold) => fold.open) + 1;
    folds.forEach((fold, index) => (fold.open = index === wanted));
  }

  function choose(one) {
    control()?.element.classList.remove("chosen");
    chosen.set(player(), one);
    one.element.classList.add("chosen");
    one.input.focus();
  }

  // With one control or none to choose, the up and down keys scroll the notes.
  function upOrDown(step) {
    const all = player()?.controls ?? [];
    if (all.length > 1) choose(all.at((all.indexOf(control()) + step) % all.length));
    else within("aside")[0]?.scrollBy(0, step * 60);
  }

  const move = (steps) => control()?.set(control().place + steps);

  const KEYS = {
    PageDown: next,
    PageUp: previous,
    " ": next,
    ArrowRight: (stride) => (root() ? move(stride) : next()),
    ArrowLeft: (stride) => (root() ? move(-stride) : previous()),
    End: () => (root() ? move(Infinity) : show(Infinity)),
    Home: () => (root() ? move(-Infinity) : show(0)),
    ArrowDown: () => upOrDown(1),
    ArrowUp: () => upOrDown(-1),
    r: reveal,
    t: () => (look.toggle("notes"), fit()),
    d: () => (look.toggle("dark"), remember()),
    f: () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen(),
  };
  KEYS.F5 = KEYS.f; // A clicker's "start" button must not reload the page.

  const controlOf = (target) => player()?.controls.find((one) => one.element.contains(target));

  function onKey(event) {
    const isTyping = event.target.type === "text" && !event.key.startsWith("Page");
    if (isTyping && event.key === "Escape") event.target.value = controlOf(event.target).text;
    if (isTyping && ["Enter", "Escape"].includes(event.key)) choose(controlOf(event.target));
    if (event.key === " " ? event.target.matches?.("button, summary, select") : event.key.length === 1 && !usesLetters) return;
    if (event.target.matches?.("aside") && event.key.startsWith("Arrow")) return;
    const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(event.shiftKey ? 10 : 1);
  }

  // The picture as it stands, on white, with its numbers below.
  async function standalone() {
    const { pieces, size, caption } = player();
    const lines = caption.split("\n");
    const [width, height] = [size[0], size[1] + 13 * lines.length + 6];
    const frame = { width, height, viewBox: `0 0 ${width} ${height}`, "stroke-linejoin": "round" };
    const svg = regbook.drawn("svg", frame);
    svg.append(regbook.drawn("rect", { width, height, fill: "#fff" }));
    svg.appendChild(regbook.drawn("g")).innerHTML = pieces.join("");
    for (const image of svg.querySelectorAll("image")) { // Slide programs may not read WebP.
      image.getAttributeNode("xlink:href").value = await asPng(image.href.baseVal, 1);
    }
    lines.forEach((line, number) => {
      const style = "font: 9.5px sans-serif; fill: #555";
      const text = regbook.drawn("text", { x: 6, y: size[1] + 13 * (number + 1), style });
      svg.appendChild(text).append(line);
    });
    const source = encodeURIComponent(new XMLSerializer().serializeToString(svg));
    return `data:image/svg+xml;charset=utf-8,${source}`;
  }

  async function asPng(src, scale) {
    const image = regbook.make("img", { src });
    await image.decode();
    const canvas = regbook.make("canvas", { width: scale * image.width, height: scale * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL();
  }

  async function save(ending) {
    if (ending === "pdf") return print();
    if (!player()) return;
    const href = ending === "png" ? await asPng(await standalone(), 3) : await standalone();
    const words = player().controls.map((one) => `${one.name} ${one.text}`);
    const name = words.join(" ").replace(/[^\p{L}\p{N}.-]+/gu, "_");
    regbook.make("a", { href, download: `${name}.${ending}` }).click();
  }

  addEventListener("keydown", onKey, { capture: true });
  addEventListener("focusin", ({ target }) => {
    const one = controlOf(target);
    if (one && one !== control() && target === one.input) choose(one);
  });
  for (const button of document.querySelectorAll("nav button")) {
    const { key, save: ending } = button.dataset;
    button.onmousedown = (event) => event.preventDefault(); // The chosen control keeps the focus.
    if (key || ending) button.onclick = key ? () => KEYS[key]() : () => save(ending);
  }
  document.querySelector("nav .letters").onclick = ({ target }) => (target.ariaPressed = usesLetters = !usesLetters);
  for (const event of ["typeset", "resize", "load"]) addEventListener(event, fit);
  // A handout needs every explorer to have been drawn.
  addEventListener("load", () => document.querySelectorAll(".regbook-player").forEach(regbook.start));

  const [number, theme] = location.hash.slice(1).split("-");
  look.toggle("dark", theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  show((parseInt(number) || 1) - 1);
})();
