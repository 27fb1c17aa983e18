// Without scripts the page still reads whole: every tab's panel shows, one after another.
document.body.classList.add("scripted");

for (const tabs of document.querySelectorAll(".tabs")) {
  const buttons = [...tabs.querySelectorAll(":scope > .choices > button")];
  const panels = tabs.querySelectorAll(":scope > .panel");
  for (const chosen of buttons) {
    chosen.addEventListener("click", () => buttons.forEach((button, place) => {
      button.setAttribute("aria-pressed", button === chosen);
      panels[place].classList.toggle("chosen", button === chosen);
    }));
  }
}

const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(table, heading) {
  const words = heading.classList.contains("words");
  const before = heading.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : words;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const rows = [...table.tBodies[0].rows].sort((...pair) => {
    const [a, b] = pair.map(row => row.cells[heading.cellIndex]);
    // What is undefined goes last, either way up.
    const missing = words ? 0 : !a.dataset.value - !b.dataset.value;
    const order = words ? collator.compare(a.textContent, b.textContent) : a.dataset.value - b.dataset.value;
    return missing || (ascending ? order : -order) || 0;
  });
  table.tBodies[0].append(...rows);
}

for (const table of document.querySelectorAll("table.sortable")) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.tabIndex = 0;
    heading.title = "Sort by this column";
    heading.addEventListener("click", () => sortBy(table, heading));
    heading.addEventListener("keydown", event => event.key === "Enter" && sortBy(table, heading));
  }
}

// A plot's heading and legend lie outside the part that the page shows. The saved file shows the whole.
function save(svg) {
  const copy = svg.cloneNode(true);
  const [, , width, height] = svg.dataset.whole.split(" ");
  for (const [name, value] of Object.entries({ viewBox: svg.dataset.whole, width, height })) copy.setAttribute(name, value);
  for (const name of ["data-whole", "style"]) copy.removeAttribute(name);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
  link.download = svg.getAttribute("aria-label").toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 100) + ".svg";
  link.click();
}

for (const plot of document.querySelectorAll(".plot")) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "save", textContent: "Save as SVG" });
  button.addEventListener("click", () => save(plot.querySelector("svg")));
  plot.append(button);
}
