"use strict";

// Thousands of rows are slow to lay out, so only the first that match stay in the document.
const PAGE = 100;

const table = document.querySelector("table");
const filters = document.getElementById("filters");
const more = document.getElementById("more");
const headings = [...table.tHead.rows[0].cells];
const rows = [...table.tBodies];
const collator = new Intl.Collator("en", { numeric: true });
const searchable = new Map();

function matches(row, { words, ...choices }) {
  if (!Object.entries(choices).every(([key, value]) => !value || row.dataset[key]?.split(" ").includes(value))) {
    return false;
  }
  if (words && !searchable.has(row)) {
    const parts = [...row.querySelectorAll(".summary td, .message")];
    searchable.set(row, parts.map((part) => part.textContent.toLowerCase()).join(" "));
  }
  return !words || words.toLowerCase().split(" ").every((word) => searchable.get(row).includes(word));
}

function show(limit = PAGE) {
  const wanted = Object.fromEntries(new FormData(filters));
  const matching = rows.filter((row) => matches(row, wanted));
  table.replaceChildren(table.tHead, ...matching.slice(0, limit));
  more.hidden = matching.length <= limit;
  document.getElementById("shown").textContent = matching.length
    ? `Showing ${table.tBodies.length.toLocaleString("en")} of ${matching.length.toLocaleString("en")}`
    : "Nothing matches.";
}

function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = direction === 1 ? "ascending" : "descending";
  const cells = new Map(rows.map((row) => [row, row.rows[0].cells[heading.cellIndex]]));
  const compare = (a, b) =>
    "rank" in a.dataset ? a.dataset.rank - b.dataset.rank : collator.compare(a.textContent, b.textContent);
  rows.sort((a, b) => direction * compare(cells.get(a), cells.get(b)));
  show();
}

function toggle(summary) {
  const detail = summary.nextElementSibling;
  detail.hidden = !detail.hidden;
  summary.querySelector("button").ariaExpanded = String(!detail.hidden);
}

table.addEventListener("click", ({ target }) => {
  if (target.closest("th")) sortBy(target.closest("th"));
  else if (target.closest(".summary")) toggle(target.closest(".summary"));
});
filters.addEventListener("input", () => show());
filters.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => show(table.tBodies.length + 5 * PAGE));
show();
table.classList.add("paged");
