// Zooms and moves all timelines together. The visible part is kept as shares of the whole time.
const controls = document.getElementById("zoom");
const rows = [...document.querySelectorAll(".timeline svg")];
const WIDTH = rows.length ? rows[0].viewBox.baseVal.width : 0;
const TICKS = 5;
const NARROWEST = 2e-5;
let start = 0;
let length = 1;

// Spells a time with as many digits as tell it from the next tick.
function spell(nanos, step) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "us"]].find(([size]) => nanos >= size) ?? [1, "ns"];
  const digits = Math.min(9, Math.max(0, Math.ceil(1 - Math.log10(step / size))));
  return nanos < 1 ? "0" : (nanos / size).toFixed(digits) + " " + unit;
}

function show(newStart, newLength) {
  length = newLength;
  start = Math.min(Math.max(0, newStart), 1 - length);
  for (const row of rows) {
    row.setAttribute("viewBox", `${start * WIDTH} 0 ${length * WIDTH} 1`);
  }
  const all = Number(controls.dataset.nanos);
  const step = all * length / TICKS;
  for (const axis of document.querySelectorAll(".axis")) {
    axis.replaceChildren(...Array.from({length: TICKS}, (unused, tick) =>
      Object.assign(document.createElement("span"), {textContent: spell(all * start + tick * step, step)})));
  }
}

// The moment at the share `anchor` of the visible width stays where it is.
function zoom(factor, anchor) {
  const newLength = Math.min(1, Math.max(NARROWEST, length * factor));
  show(start + anchor * (length - newLength), newLength);
}

for (const row of rows) {
  let lastX = 0;
  row.addEventListener("wheel", event => {
    event.preventDefault();
    const box = row.getBoundingClientRect();
    zoom(1.25 ** Math.sign(event.deltaY), (event.clientX - box.left) / box.width);
  }, {passive: false});
  row.addEventListener("pointerdown", event => {
    lastX = event.clientX;
    row.setPointerCapture(event.pointerId);
  });
  row.addEventListener("pointermove", event => {
    if (row.hasPointerCapture(event.pointerId)) {
      show(start - length * (event.clientX - lastX) / row.getBoundingClientRect().width, length);
      lastX = event.clientX;
    }
  });
}

if (controls) {
  for (const button of controls.querySelectorAll("button")) {
    button.addEventListener("click", () => zoom(Number(button.dataset.factor), 0.5));
  }
  show(0, 1);
}
