// The filter and the sliders. Without this script, the rest of the page still works.
function filter() {
  const words = document.querySelector("#words").value.toLowerCase().split(/\s+/);
  const status = document.querySelector("#status").value;
  const rows = [...document.querySelectorAll("nav div")];
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    const fits = words.every((word) => text.includes(word)) && (!status || row.dataset.status === status);
    row.hidden = document.querySelector(row.querySelector("a").hash).hidden = !fits;
  }
  document.querySelector("#shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

document.addEventListener("input", ({ target }) => {
  if (target.type === "range") target.closest("section").style.setProperty("--split", `${target.value}%`);
  if (target.closest(".filter")) filter();
});
