for (const board of document.querySelectorAll(".board")) {
  board.querySelector("fieldset").addEventListener("change", (event) => {
    for (const table of board.querySelectorAll("[data-profile]")) {
      table.hidden = table.dataset.profile !== event.target.value;
    }
  });
}

for (const head of document.querySelectorAll("thead th")) {
  head.querySelector("button").addEventListener("click", () => sortBy(head));
}

function sortBy(head) {
  const current = head.getAttribute("aria-sort");
  const reversed = current === "ascending" ? "descending" : "ascending";
  const order = current ? reversed : (head.dataset.first ?? "descending");
  for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", order);

  const body = head.closest("table").tBodies[0];
  const rows = [...body.rows].sort((first, second) => {
    const [cell, other] = [first, second].map((row) => row.cells[head.cellIndex]);
    const [a, b] = [cell.dataset.value, other.dataset.value];
    // A missing score goes last in either direction.
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    const difference = cell.tagName === "TH" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
    return order === "ascending" ? difference : -difference;
  });
  body.append(...rows);
}
