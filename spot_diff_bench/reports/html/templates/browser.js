
// The list of cases, its filters, and the address that keeps them.

const MARKS = { right: "✓", "partly right": "~", wrong: "✗", unparsed: "?", truncated: "…", error: "!" };
const ROWS_AT_ONCE = 300;

// A level's own name, or a range such as "0.5..0.7" from a dot that pools several.
function isAtLevel(level, wanted) {
  const [low, high] = wanted.split("..").map(Number);
  return level === wanted || (low <= level && level <= high);
}

// Two right answers agree, even where their boxes are not the same to the pixel.
function gist({ status, score, replies }) {
  const said = replies.map((reply) => reply.answer ?? (reply.status === "answered" ? score : "no answer"));
  return status === "right" ? status : JSON.stringify([...new Set(said)].sort());
}

function differ(outcomes, by) {
  return new Set(outcomes.filter((outcome) => outcome.score !== null).map(by)).size > 1;
}

function reveal(element) {
  if (element instanceof HTMLDetailsElement) element.open = true;
  element?.scrollIntoView();
}

function fillSelect(select, options) {
  select.replaceChildren(new Option("any", ""), ...options.map(([value, label]) => new Option(label ?? value, value)));
  select.disabled = !options.length;
}

const unquoted = (text) => new URLSearchParams(`text=${text}`).get("text");

class Browser {
  data = JSON.parse(byId("data").textContent);
  fields = byId("filters").elements;
  list = byId("list");
  viewer = new Viewer();
  answers = new Answers(this.data, this.viewer);

  constructor() {
    const { fields, data } = this;
    const statuses = ["not right", ...Object.keys(MARKS), "read from prose", ...(data.runs.length > 1 ? ["runs disagree", "scores differ"] : [])];
    fillSelect(fields.track, Object.keys(data.levels).map((name) => [name]));
    fillSelect(fields.status, statuses.map((status) => [status]));
    fillSelect(fields.run, data.runs.map((run, place) => [place, `${run.letter}  ${run.name}`]));
    byId("filters").onsubmit = (event) => event.preventDefault();
    byId("filters").oninput = (event) => {
      if (event.target === fields.track) this.offerTrackFilters();
      // The cases behind a dot were chosen by its link, and nothing on the page would clear that choice.
      fields.ids.value = "";
      this.filter();
      this.remember();
    };
    this.list.onscroll = () => {
      if (this.list.scrollHeight - this.list.scrollTop < 2 * this.list.clientHeight) this.listUpTo(this.list.children.length);
    };
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
    byId("folder").onchange = (event) => {
      pickFolder(event.target.files);
      this.choose(this.place);
    };
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("hashchange", () => this.follow());
    addEventListener("click", (event) => this.visit(event));
    if (!this.follow()) this.restore(new URLSearchParams());
  }

  // An address such as #track=count&status=wrong, or #case=count-0007. With `at`, the page shows that section.
  follow() {
    const address = location.hash.slice(1), wanted = new URLSearchParams(address);
    const choosesCases = address.includes("=");
    if (choosesCases) this.restore(wanted);
    if (address) reveal(byId(choosesCases ? (wanted.get("at") ?? "cases") : address));
    // On a phone, the filters and the list would fill the screen.
    const isLow = byId("case").getBoundingClientRect().top > innerHeight / 2;
    if (wanted.has("case") && !wanted.has("at") && isLow) reveal(byId("case"));
    // After a reload the browser would scroll to where it was, though the page's height has changed.
    history.scrollRestoration = choosesCases ? "manual" : "auto";
    return choosesCases;
  }

  // A browser does nothing for a link to the address that it has, and a section's own address has no filters.
  visit(event) {
    const target = event.target.closest("a[href^='#']")?.getAttribute("href").slice(1);
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const keepsFilters = !target.includes("=") && location.hash.includes("=");
    history.pushState(null, "", `#${keepsFilters ? `${this.address()}&at=${target}` : target}`);
    this.follow();
  }

  offerTrackFilters(level) {
    const { fields, data } = this, track = fields.track.value, levels = data.levels[track] ?? [];
    const isRange = level?.includes("..") && !levels.some(([name]) => name === level);
    fillSelect(fields.level, isRange ? [[level, level.replace("..", " to ")], ...levels] : levels);
    const series = new Set(data.cases.filter((item) => item.track === track && item.series).map((item) => item.series));
    fillSelect(fields.series, [...series].sort().map((name) => [name]));
    fields.series.parentElement.hidden = !series.size;
  }

  restore(wanted) {
    this.fields.track.value = wanted.get("track") ?? "";
    this.offerTrackFilters(wanted.get("level"));
    for (const field of this.fields) if (field.name) field.value = wanted.get(field.name) ?? "";
    this.filter(wanted.get("case"));
  }

  address() {
    const state = [...new FormData(byId("filters")), ["case", this.shown[this.place]?.key]];
    return new URLSearchParams(state.filter(([, value]) => value));
  }

  remember() {
    history.replaceState(null, "", `#${this.address()}`);
    history.scrollRestoration = "manual";
  }

  matches(item, { track, series, level, ids, status, run, images, search }) {
    const all = item.runs.filter(Boolean);
    const outcomes = run ? [item.runs[run]].filter(Boolean) : all;
    if (!outcomes.length || (track && item.track !== track) || (series && item.series !== series)) return false;
    if (level && !isAtLevel(item.level, level)) return false;
    if (ids && !ids.split(" ").map(unquoted).includes(item.id)) return false;
    const has = (outcome) =>
      outcome.status === status ||
      outcome.replies.some((reply) => reply.status === status) ||
      (status === "read from prose" && outcome.replies.some((reply) => reply.fromProse)) ||
      (status === "not right" && outcome.status !== "right") ||
      (status === "runs disagree" && differ(all, gist)) ||
      (status === "scores differ" && differ(all, ({ score }) => score));
    if (status && !outcomes.some(has)) return false;
    if (images && !isEmbedded(item)) return false;
    if (!search) return true;
    const replies = outcomes.flatMap((outcome) => outcome.replies.map((reply) => reply.text ?? ""));
    const texts = [item.id, item.truth, item.description, ...item.facts.flat(), ...replies];
    return texts.some((text) => text.toLowerCase().includes(search.toLowerCase()));
  }

  filter(key) {
    const wanted = Object.fromEntries(new FormData(byId("filters")));
    this.shown = this.data.cases.filter((item) => this.matches(item, wanted));
    byId("count").value = `${this.shown.length.toLocaleString("en")} of ${this.data.cases.length.toLocaleString("en")} cases`;
    this.list.replaceChildren();
    this.list.hidden = !this.shown.length;
    const found = key ? this.shown.findIndex((item) => [item.key, item.id].includes(key)) : this.shown.findIndex(isEmbedded);
    if (this.shown.length && (found >= 0 || !key)) return this.choose(Math.max(found, 0));
    this.place = -1;
    this.listUpTo(0);
    byId("case").hidden = true;
    byId("no-case").textContent = key ? `There is no case ${written(key)} in this list.` : "No case passes these filters.";
  }

  levelOf(item) {
    return this.data.levels[item.track].find(([level]) => level === item.level)[1];
  }

  listUpTo(place) {
    const start = this.list.children.length;
    if (place < start) return;
    const rows = this.shown.slice(start, place + ROWS_AT_ONCE).map((item, offset) => {
      const marks = item.runs.map((outcome) => statusMark(outcome?.status ?? "not asked", MARKS[outcome?.status] ?? ""));
      const onclick = () => this.step(start + offset - this.place);
      const parts = [make("span", { className: "id" }, written(item.id)), make("small", {}, this.levelOf(item)), ...marks];
      return make("li", {}, make("button", { onclick, tabIndex: -1 }, ...parts));
    });
    this.list.append(...rows);
  }

  step(distance) {
    if (!this.shown[this.place + distance]) return;
    this.choose(this.place + distance);
    this.remember();
  }

  choose(place) {
    const item = this.shown[(this.place = place)];
    byId("case").hidden = false;
    byId("no-case").textContent = "";
    this.listUpTo(place);
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.list.children[place];
    row.firstChild.setAttribute("aria-current", "true");
    const lowest = row.offsetTop + row.offsetHeight - this.list.clientHeight;
    this.list.scrollTop = Math.min(Math.max(this.list.scrollTop, lowest), row.offsetTop);
    byId("previous").disabled = !place;
    byId("next").disabled = place === this.shown.length - 1;
    byId("case-title").replaceChildren(written(item.id), make("small", {}, `${this.levelOf(item)} · ${item.size.join("×")}`));
    this.viewer.show(item);
    this.answers.show(item);
  }

  press(event) {
    const { top, bottom } = byId("case").getBoundingClientRect();
    const typing = event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey;
    if (typing || top > innerHeight || bottom <= 0) return;
    const actions = {
      j: () => this.step(1), k: () => this.step(-1), f: () => this.viewer.flip(), b: () => this.viewer.toggleBoxes(),
      "+": () => this.viewer.stepZoom(1), "=": () => this.viewer.stepZoom(1), "-": () => this.viewer.stepZoom(-1),
    };
    const action = actions[event.key.toLowerCase()];
    // A dropdown that still has the focus would jump to an option with that letter.
    if (action) event.preventDefault();
    action?.();
  }
}

// The images come last in the file, so that the scores show while they are still being read.
addEventListener("DOMContentLoaded", () => new Browser());
