// The address holds each board's profile and order, as in ?lite-0.1.0.profile=core, so a reload or a link keeps them.

const state = new URLSearchParams(location.search);

for (const board of document.querySelectorAll(".board")) {
  const choose = (changes) => {
    for (const [name, value] of Object.entries(changes)) state.set(`${board.id}.${name}`, value);
    history.replaceState(null, "", `?${state}${location.hash}`);
    show(board);
  };
  board.querySelector("fieldset").addEventListener("change", (event) => choose({ profile: event.target.value }));
  for (const head of board.querySelectorAll("thead th")) {
    head.querySelector("button").addEventListener("click", () => {
      const reversed = { ascending: "descending", descending: "ascending" }[head.getAttribute("aria-sort")];
      choose({ sort: head.dataset.column, order: reversed ?? head.dataset.first ?? "descending" });
    });
  }
  show(board);
}

// Many systems hide a scroll bar until it is used.
for (const frame of document.querySelectorAll(".scroll")) {
  const mark = () => frame.classList.toggle("overflows", frame.scrollWidth > frame.clientWidth);
  new ResizeObserver(() => requestAnimationFrame(mark)).observe(frame);
}

function show(board) {
  const [profile, column, order] = ["profile", "sort", "order"].map((name) => state.get(`${board.id}.${name}`));
  const chosen = [...board.querySelectorAll("fieldset input")].find((input) => input.value === profile);
  if (chosen) {
    chosen.checked = true;
    for (const table of board.querySelectorAll("[data-profile]")) table.hidden = table.dataset.profile !== profile;
  }
  for (const head of board.querySelectorAll("thead th")) {
    if (head.dataset.column === column) sortBy(head, order === "ascending" ? order : "descending");
  }
}

function sortBy(head, order) {
  for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", order);

  const body = head.closest("table").tBodies[0];
  const rows = [...body.rows].sort((first, second) => {
    const [cell, other] = [first, second].map((row) => row.cells[head.cellIndex]);
    const [a, b] = [cell.dataset.value, other.dataset.value];
    // A missing figure goes last in either direction.
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    const difference = cell.tagName === "TH" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
    return order === "ascending" ? difference : -difference;
  });
  body.append(...rows);
}
