// Runs when an explorer's style loads in a notebook, and adds what ipywidgets leaves out.
const root = this.closest(".regbook-explorer");
if (root && !root.isWatched) {
  root.isWatched = true;
  const all = (selector) => [...root.querySelectorAll(selector)];
  const panel = window.jupyterapp && [...jupyterapp.shell.widgets("main")].find(({ node }) => node.contains(root));

  function describe() {
    for (const slider of all(".widget-slider")) {
      const [label, handle, box] = [".widget-label", ".noUi-handle", ".widget-readout"].map((one) => slider.querySelector(one));
      if (!handle) continue;
      Object.assign(handle, { ariaLabel: label.textContent, ariaValueText: box.textContent });
      Object.assign(box, { role: "textbox", ariaLabel: `${label.textContent}, typed` });
    }
    const cell = panel?.content.widgets?.find(({ node }) => node.contains(root));
    for (const picture of all(":scope > img")) picture.alt = cell?.model.getMetadata("alt") ?? "A picture that follows the controls";
    root.lastElementChild.ariaLive = "polite";
  }

  // ipywidgets would read 3,000 as 3.
  function readTyped({ target, key }) {
    if (!target.matches(".widget-readout") || (key && key !== "Enter")) return;
    const typed = plainNumber(target.textContent);
    if (typed !== target.textContent) target.textContent = typed;
  }
  for (const event of ["keydown", "blur"]) root.addEventListener(event, readTyped, true);

  // ipywidgets notices a kernel that restarts, but not one that is shut down or cut off. So a move
  // that gets no answer also brings the notice.
  let silence, resave, isSaveBehind;
  function moved() {
    silence ??= setTimeout(() => root.classList.add("regbook-silent"), 3000);
    isSaveBehind = false;
    clearTimeout(resave);
    if (panel) panel.context.model.dirty = true;
  }

  // A save that overtook the kernel's last answer is made again.
  function answered() {
    silence = clearTimeout(silence);
    root.classList.remove("regbook-silent");
    clearTimeout(resave);
    if (isSaveBehind) resave = setTimeout(() => panel.context.save(), 400);
  }
  panel?.context.saveState.connect((_, state) => state === "started" && (isSaveBehind = true));

  const values = () => all(".widget-readout").map((one) => one.textContent).join();
  let seen;
  for (const event of ["focusin", "pointerdown"]) root.addEventListener(event, () => (seen ??= values()), true);
  root.addEventListener("change", ({ target }) => target.options && moved());
  new MutationObserver((changes) => {
    if (seen !== undefined && seen !== values()) moved();
    if (seen !== undefined) seen = values();
    if (changes.some(({ target }) => target.querySelector?.(":scope > .regbook-answer"))) answered();
    describe();
  }).observe(root, { childList: true, subtree: true });
  describe();

  // In a dark theme live.css inverts the notebook's figures, but must spare photographs.
  function markFigures() {
    for (const { model, node } of panel?.content.widgets ?? []) {
      const source = model.sharedModel.getSource();
      const isFigure = (_, place) => `${model.outputs.get(place).data["text/plain"]}`.startsWith("<Figure");
      const hasFigure = Array.from({ length: model.outputs?.length ?? 0 }).some(isFigure);
      node.classList.toggle("regbook-figure", hasFigure && !source.includes("imshow"));
    }
  }
  panel?.sessionContext.statusChanged.connect((_, status) => status === "idle" && !seen && markFigures());
  markFigures();
}
