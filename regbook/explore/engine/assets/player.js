// Plays what recorder.py recorded. It swaps pieces of SVG, and computes nothing.

window.regbook = (() => {
  const SVG = "http://www.w3.org/2000/svg";
  const awaited = new Map(); // by a recording's name, what to do when its script arrives
  const NARROW = 520; // pixels

  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function drawn(tag, attributes = {}) {
    const element = document.createElementNS(SVG, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  function unpack(packed) {
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream).json();
  }

  // A script can be loaded from a folder on disk, where fetch() is refused.
  function download({ name, src }) {
    return new Promise((resolve, reject) => {
      awaited.set(name, resolve);
      document.head.append(make("script", { src, onerror: reject }));
    });
  }

  class Control {
    constructor(recorded, onMove) {
      Object.assign(this, recorded, { onMove });
      const { label, menu, written } = recorded;
      if (menu) {
        this.input = make("select", {}, ...written.map((text, place) => new Option(text, place)));
      } else {
        this.input = make("input", { type: "range", min: 0, max: written.length - 1 });
        this.box = make("input", { type: "text", ariaLabel: `${label}, typed`, size: 7 });
        this.box.style.width = `${Math.max(4, ...written.map((text) => text.length)) + 1}ch`;
        this.box.onfocus = () => this.box.select();
        this.box.onchange = () => this.set(this.nearest(this.box.value));
      }
      this.input.ariaLabel = label;
      this.input.oninput = () => this.set(Number(this.input.value));
      const parts = [make("span", {}, label), this.input, this.box].filter(Boolean);
      this.element = make("div", { className: menu ? "menu" : "slider" }, ...parts);
      this.show(recorded.start);
    }

    // The box always ends up showing the position that is drawn, whatever was typed.
    nearest(text) {
      const typed = Number(plainNumber(text) || NaN);
      if (this.written.includes(text.trim())) return this.written.indexOf(text.trim());
      if (Number.isNaN(typed) || this.numbers.includes(null)) return this.place;
      const gaps = this.numbers.map((number) => Math.abs(number - typed));
      return gaps.indexOf(Math.min(...gaps));
    }

    show(place) {
      this.input.value = this.place = Math.min(Math.max(place, 0), this.written.length - 1);
      this.text = this.written[this.place];
      if (this.box) this.box.value = this.input.ariaValueText = this.text;
    }

    set(place) {
      this.show(place);
      this.onMove();
    }
  }

  // An outline as steps from the pen's position, so that it can be drawn anywhere.
  function relative(outline) {
    let [pen, start] = [[0, 0], [0, 0]];
    return outline.replace(/([MLQCz])([^MLQCz]*)/g, (_, command, text) => {
      const numbers = text.match(/\S+/g)?.map(Number) ?? [];
      const steps = numbers.map((number, place) => Number((number - pen[place % 2]).toFixed(3)));
      pen = command === "z" ? start : numbers.slice(-2);
      if (command === "M") start = pen;
      return command.toLowerCase() + steps.join(" ");
    });
  }

  // matplotlib defines a marker once, and uses it at each point. Browsers draw copies much faster,
  // if they have no transform: each transform on the page costs time in every frame.
  function withPlainMarkers(piece) {
    const definitions = piece.matchAll(/<path id="(\w+)" d="([^"]*)"(?: style="([^"]*)")?/g);
    const markers = new Map(Array.from(definitions, ([, id, outline, style]) => [id, [relative(outline), style ?? ""]]));
    return piece.replace(/<use xlink:href="#(\w+)" x="(\S*)" y="(\S*)" style="([^"]*)"\/>/g, (use, id, x, y, style) => {
      const [outline, own] = markers.get(id) ?? [];
      return outline ? `<path d="M${x} ${y}${outline}" style="${style};${own}"/>` : use;
    });
  }

  // Part of the picture. What moves has a layer to itself, so the background is painted only once.
  class View {
    constructor(box, className) {
      [this.back, this.front] = [0, 1].map(() => drawn("svg", { viewBox: box.join(" ") }));
      this.element = make("div", { className }, this.back, this.front);
      this.element.style.aspectRatio = box[2] / box[3];
      this.element.style.setProperty("--points", box[2]);
      this.shown = [];
    }

    draw(pieces) {
      const layers = this.front.children;
      while (layers.length < pieces.length - 1) this.front.append(drawn("g"));
      [this.back, ...layers].forEach((layer, place) => {
        if (pieces[place] !== this.shown[place]) layer.innerHTML = withPlainMarkers(pieces[place] ?? "");
      });
      this.shown = pieces;
    }
  }

  class Player {
    constructor(root, recording) {
      Object.assign(this, recording);
      this.controls = recording.controls.map((one) => new Control(one, () => this.draw()));
      this.numbers = make("div", { className: "numbers", ariaLive: "polite" });
      this.stage = make("div", { className: "picture", role: "img" });
      this.stage.ariaLabel = root.dataset.alt || "A picture that follows the controls";
      const bar = make("div", { className: "controls" }, ...this.controls.map((c) => c.element));
      root.classList.toggle("photograph", this.photograph);
      root.replaceChildren(bar, this.stage, this.numbers);
      addEventListener("resize", () => this.arrange());
      this.arrange();
    }

    // On a phone, panels that stood side by side stand one above the other.
    arrange() {
      const isDivided = this.panes.length > 0 && innerWidth <= NARROW;
      if (isDivided === this.isDivided) return void (this.numbers.style.minHeight = "");
      this.isDivided = isDivided;
      this.views = isDivided ? this.panes.map((box) => this.pane(box)) : [new View([0, 0, ...this.size], "whole")];
      this.stage.replaceChildren(...this.views.map((view) => view.element));
      this.draw();
    }

    pane(box) {
      const view = new View(box, "pane");
      const widest = Math.max(...this.panes.map((other) => other[2]));
      const share = `min(${(100 * box[2]) / widest}%, ${(32 * box[2]) / box[3]}vh)`;
      view.element.style.width = `min(100%, max(${box[2] * 1.05}px, ${share}))`; // A point stays a pixel.
      return view;
    }

    draw() {
      const place = this.controls.reduce((sum, one) => sum * one.written.length + one.place, 0);
      const [html, caption, ...pieces] = this.frames[place].map((number) => this.texts[number]);
      Object.assign(this, { caption, pieces });
      // The numbers keep the most room that they have needed, so that the page stays still.
      this.numbers.style.minHeight = `${this.numbers.offsetHeight}px`;
      const isOpen = this.numbers.querySelector("details")?.open ?? false;
      this.numbers.innerHTML = html;
      for (const answer of this.numbers.querySelectorAll("details")) answer.open = isOpen;
      for (const view of this.views) view.draw(pieces);
    }
  }

  function start(root) {
    root.ready ??= Promise.resolve(root.querySelector("script")?.text ?? download(root.dataset))
      .then(unpack)
      .then((recording) => (root.player = new Player(root, recording)))
      .catch(() => {
        const reason = "The controls could not be loaded. Reload the page, in a current browser.";
        root.append(make("p", { role: "alert" }, reason));
      });
    return root.ready;
  }

  const watcher = new IntersectionObserver(
    (changes) => changes.forEach(({ isIntersecting, target }) => isIntersecting && start(target)),
    { rootMargin: "400px" },
  );
  addEventListener("DOMContentLoaded", () => {
    for (const root of document.querySelectorAll(".regbook-player")) {
      // An outline gives the explorer its full height at once, so that nothing moves when it loads.
      if (root.dataset.outline && !root.ready) {
        new Player(root, JSON.parse(root.dataset.outline));
        root.firstChild.inert = true;
      }
      watcher.observe(root);
    }
  });

  return { start, make, drawn, arrive: (name, packed) => awaited.get(name)(packed) };
})();
