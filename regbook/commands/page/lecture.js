// The browser's side of a lecture. screen.py is the kernel's.

const MOST_PIXELS = 2560 * 1000; // A larger picture would lag behind the hand.
const screens = [...document.querySelectorAll("section")];
const look = document.body.classList;
let place = 0;
let requests = 0;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const controls = () => [...screens[place].querySelectorAll(".noUi-handle, select")];
const chosen = () => controls().find((one) => one === document.activeElement) ?? firstControl();
const firstControl = () => screens[place].querySelector(".noUi-handle") ?? controls()[0];

function show(wanted) {
  place = clamp(wanted, 0, screens.length - 1);
  screens.forEach((screen, index) => screen.classList.toggle("current", index === place));
  document.querySelector("nav output").value = `${place + 1} / ${screens.length}`;
  history.replaceState(null, "", `${location.pathname}#${place + 1}`); // hides the token too
  look.remove("notes");
  chosen()?.focus();
}

function choose(step) {
  const all = controls();
  all.at((all.indexOf(chosen()) + step) % all.length)?.focus();
}

function move(steps) {
  const control = chosen();
  control?.focus();
  if (control?.options) {
    control.selectedIndex = clamp(control.selectedIndex + steps, 0, control.length - 1);
    control.dispatchEvent(new Event("change", { bubbles: true }));
  } else if (control) {
    const [back, forth] = Math.abs(steps) > 10 ? ["Home", "End"] : ["ArrowLeft", "ArrowRight"];
    const key = steps < 0 ? back : forth;
    for (let left = Math.min(Math.abs(steps), 10); left > 0; left--) {
      control.dispatchEvent(new KeyboardEvent("keydown", { key }));
    }
  }
}

function tell(screen, name, text) {
  const field = screen.querySelector(`.${name} input`);
  if (!field) return;
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function askForSize(screen, picture) {
  const { width, height } = picture.getBoundingClientRect();
  const scale = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height)));
  const sides = [width, height].map((side) => clamp(Math.round(side * scale), 100, 4096));
  tell(screen, "size", sides.join(" "));
}

function follow(screen) {
  const picture = screen.querySelector(".regbook-explorer > img");
  const numbers = picture.nextElementSibling;
  let timer;
  new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(askForSize, 100, screen, picture);
  }).observe(picture);
  // The numbers keep the most room that they have needed, so that the picture stays still.
  const keepRoom = () => (numbers.style.minHeight = `${numbers.offsetHeight}px`);
  new MutationObserver(keepRoom).observe(numbers, { childList: true, subtree: true });
  addEventListener("resize", () => (numbers.style.minHeight = ""));
  const link = screen.querySelector(".link");
  const download = () => link.querySelector("a")?.click();
  new MutationObserver(download).observe(link, { childList: true, subtree: true });
  chosen()?.focus();
}

const KEYS = {
  PageDown: () => show(place + 1),
  PageUp: () => show(place - 1),
  ArrowRight: (stride) => move(stride),
  ArrowLeft: (stride) => move(-stride),
  End: () => move(Infinity),
  Home: () => move(-Infinity),
  ArrowDown: () => choose(1),
  ArrowUp: () => choose(-1),
  t: () => look.toggle("notes"),
  d: () => look.toggle("dark"),
  f: () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : document.documentElement.requestFullscreen(),
};
KEYS.F5 = KEYS.f; // A clicker's "start" button must not reload the page.

// The keys go to the slider that was last dragged or typed into.
function takeUp({ target }) {
  setTimeout(() => target.closest(".widget-slider")?.querySelector(".noUi-handle").focus());
}

function onKey(event) {
  const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const isOurs = event.isTrusted && !(event.ctrlKey || event.metaKey || event.altKey);
  const isTyping = event.target.isContentEditable && !event.key.startsWith("Page");
  if (isTyping && event.key === "Enter") takeUp(event);
  if (!act || !isOurs || isTyping) return;
  event.preventDefault();
  event.stopPropagation();
  act(event.shiftKey ? 10 : 1);
}

addEventListener("keydown", onKey, { capture: true });
addEventListener("pointerup", (event) => event.target.isContentEditable || takeUp(event), true);
for (const button of document.querySelectorAll("nav button")) {
  const { key, save } = button.dataset;
  button.onmousedown = (event) => event.preventDefault(); // The chosen control keeps the focus.
  button.onclick = key ? KEYS[key] : () => tell(screens[place], "wanted", `${save} ${++requests}`);
}
for (const screen of screens) {
  const parts = [".regbook-readout", ".regbook-explorer > img", ".size input", ".link"];
  const arrival = new MutationObserver(() => {
    if (!parts.every((part) => screen.querySelector(part))) return;
    arrival.disconnect();
    follow(screen);
  });
  arrival.observe(screen, { childList: true, subtree: true });
}
look.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
show((parseInt(location.hash.slice(1)) || 1) - 1);
