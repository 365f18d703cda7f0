// The lecture view: screens, keys, and saving a picture.

(() => {
  const screens = [...document.querySelectorAll("section")];
  const look = document.body.classList;
  const chosen = new Map(); // for each player, the control that the keys move
  let place = 0;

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
    if (root()) await regbook.start(root());
    const all = player()?.controls;
    if (all) choose(control() ?? all.find((one) => !one.menu) ?? all[0]);
  }

  function choose(one) {
    control()?.element.classList.remove("chosen");
    chosen.set(player(), one);
    one.element.classList.add("chosen");
    one.input.focus();
  }

  // While there are notes out of sight, the up and down keys scroll them.
  function upOrDown(step) {
    const notes = screens[place].querySelector("aside");
    const all = player()?.controls;
    if (notes && notes.scrollHeight > notes.clientHeight + 1) notes.scrollTop += step * 60;
    else if (all) choose(all.at((all.indexOf(control()) + step) % all.length));
  }

  const move = (steps) => control()?.set(control().place + steps);

  const KEYS = {
    PageDown: () => show(place + 1),
    PageUp: () => show(place - 1),
    ArrowRight: (stride) => move(stride),
    ArrowLeft: (stride) => move(-stride),
    End: () => move(Infinity),
    Home: () => move(-Infinity),
    ArrowDown: () => upOrDown(1),
    ArrowUp: () => upOrDown(-1),
    t: () => look.toggle("notes"),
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
    if (isTyping && event.key === "Enter") choose(controlOf(event.target));
    const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(event.shiftKey ? 10 : 1);
  }

  // The picture as it stands, on white, with its numbers below.
  function standalone() {
    const { pieces, size, caption } = player();
    const lines = caption.split("\n");
    const [width, height] = [size[0], size[1] + 13 * lines.length + 6];
    const frame = { width, height, viewBox: `0 0 ${width} ${height}`, "stroke-linejoin": "round" };
    const svg = regbook.drawn("svg", frame);
    svg.append(regbook.drawn("rect", { width, height, fill: "#fff" }));
    svg.appendChild(regbook.drawn("g")).innerHTML = pieces.join("");
    lines.forEach((line, number) => {
      const style = "font: 9.5px sans-serif; fill: #555";
      const text = regbook.drawn("text", { x: 6, y: size[1] + 13 * (number + 1), style });
      svg.appendChild(text).append(line);
    });
    const source = encodeURIComponent(new XMLSerializer().serializeToString(svg));
    return { width, height, href: `data:image/svg+xml;charset=utf-8,${source}` };
  }

  async function save(ending) {
    if (ending === "pdf") return print();
    if (!player()) return;
    let { width, height, href } = standalone();
    if (ending === "png") {
      const image = regbook.make("img", { src: href });
      const canvas = regbook.make("canvas", { width: 3 * width, height: 3 * height });
      await image.decode();
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      href = canvas.toDataURL();
    }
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
    button.onclick = key ? () => KEYS[key]() : () => save(ending);
  }
  window.MathJax?.startup.promise.then(() => {
    for (const formula of document.querySelectorAll(".math")) {
      const display = formula.classList.contains("block");
      formula.replaceChildren(MathJax.tex2svg(formula.textContent, { display }));
    }
    MathJax.startup.document.updateDocument(); // This adds its style sheet.
  });

  const [number, theme] = location.hash.slice(1).split("-");
  look.toggle("dark", theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  show((parseInt(number) || 1) - 1);
})();
