// Runs when an explorer's style loads in a notebook. ipywidgets notices a kernel that restarts, but
// not one that is shut down or cut off. So a move that gets no answer also brings the notice.
const root = this.closest(".regbook-explorer");
if (root && !root.isWatched) {
  root.isWatched = true;
  let timer;
  const moved = () => (timer ??= setTimeout(() => root.classList.add("regbook-silent"), 3000));
  const answered = () => {
    timer = clearTimeout(timer);
    root.classList.remove("regbook-silent");
  };
  const values = () => [...root.querySelectorAll(".widget-readout")].map((one) => one.textContent).join();
  let seen;
  root.addEventListener("focusin", () => (seen ??= values()));
  root.addEventListener("pointerdown", () => (seen ??= values()), true);
  root.addEventListener("change", ({ target }) => target.options && moved());
  new MutationObserver((changes) => {
    if (changes.some(({ target }) => target.querySelector?.(":scope > .regbook-answer"))) answered();
    else if (seen !== undefined && seen !== values()) moved();
    if (seen !== undefined) seen = values();
  }).observe(root, { childList: true, subtree: true });
}
