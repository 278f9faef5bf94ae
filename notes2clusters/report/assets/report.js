// Draws each figure when it comes into view, and wires its menu and export buttons.
"use strict";

const CONFIG = { displayModeBar: false, responsive: true, showTips: false };
const PRINT_WIDTH = 680;

/** A fresh copy of the view that the reader has chosen, since Plotly changes what it is given. */
function chosenView(figure) {
  const views = JSON.parse(figure.querySelector("script").textContent);
  const { data, layout } = views[figure.querySelector("select")?.selectedIndex ?? 0];
  layout.separators = document.documentElement.dataset.separators;
  return { data, layout };
}

function draw(figure, size = {}) {
  const { data, layout } = chosenView(figure);
  return Plotly.newPlot(figure.querySelector(".plot"), data, { ...layout, ...size }, CONFIG);
}

const figures = [...document.querySelectorAll("figure[data-file]")];
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      watcher.unobserve(target);
      draw(target);
    }
  },
  { rootMargin: "300px" },
);

for (const figure of figures) {
  watcher.observe(figure);
  figure.querySelector("select")?.addEventListener("change", () => draw(figure));
  for (const button of figure.querySelectorAll("button[data-format]")) {
    button.addEventListener("click", () =>
      saveFigure(figure, chosenView(figure), button.dataset.format),
    );
  }
}

// A search box hides the rows of its table that do not begin with a cell holding the words.
for (const box of document.querySelectorAll("input[data-filters]")) {
  const rows = document.querySelectorAll(`#${box.dataset.filters} tbody tr`);
  box.addEventListener("input", () => {
    const wanted = box.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  });
}

// Paper shows everything: folded parts, and figures that were never scrolled to.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const part of folded) part.open = true;
  watcher.disconnect();
  for (const figure of figures) draw(figure, { width: PRINT_WIDTH });
});
addEventListener("afterprint", () => {
  for (const part of folded) part.open = false;
  for (const figure of figures) watcher.observe(figure);
});

// The other language opens at the part that is being read.
for (const link of document.querySelectorAll(".languages a")) {
  link.addEventListener("click", () => {
    const parts = [...document.querySelectorAll("section[id], article[id]")];
    link.hash = parts.findLast((part) => part.getBoundingClientRect().top < 120)?.id ?? "";
  });
}
