
// The list of cases, its filters, and what each run said of the chosen case.

const MARKS = { right: "✓", "partly right": "~", wrong: "✗", unparsed: "?", truncated: "…", error: "!" };
const UNREAD = {
  answered: "A judge read it.",
  unparsed: "It holds no single clear answer, and scores 0.",
  truncated: "The token cap cut it off before an answer, and it scores 0.",
  error: "Not scored.",
};
// The same in both themes, since the images are.
const BOX_COLOURS = ["#2f6bff", "#ff7a1a", "#b04dff", "#00b5cc", "#ff3da1", "#c9b400", "#7d8aa3", "#b5653f"];
const ROWS_AT_ONCE = 300;
const HIDDEN_CHARACTERS = /[\0-\b\v-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

const written = (text) =>
  text.replaceAll("\r\n", "\n").replace(HIDDEN_CHARACTERS, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
const block = (title, text) => [make("h5", {}, title), make("pre", {}, written(text))];
const folded = (title, text, open) => make("details", { open }, make("summary", {}, title), make("pre", {}, written(text)));
const factsLine = (facts) =>
  make("p", { className: "facts" }, ...facts.map(([name, value]) => make("span", {}, `${name} `, make("b", {}, written(value)))));

function statusMark(status, text) {
  const mark = make("span", { title: status }, text);
  mark.dataset.status = status;
  return mark;
}

function fillSelect(select, options) {
  select.replaceChildren(new Option("any", ""), ...options.map(([value, label]) => new Option(label ?? value, value)));
  select.disabled = !options.length;
}

class Browser {
  data = JSON.parse(byId("data").textContent);
  fields = byId("filters").elements;
  list = byId("list");
  viewer = new Viewer();

  constructor() {
    const { fields, data } = this;
    const statuses = ["not right", ...Object.keys(MARKS), ...(data.runs.length > 1 ? ["runs disagree"] : [])];
    fillSelect(fields.track, Object.keys(data.levels).map((name) => [name]));
    fillSelect(fields.status, statuses.map((status) => [status]));
    fillSelect(fields.run, data.runs.map((run, place) => [place, `${run.letter}  ${run.name}`]));
    byId("filters").onsubmit = (event) => event.preventDefault();
    byId("filters").oninput = (event) => {
      if (event.target === fields.track) fillSelect(fields.level, data.levels[fields.track.value] ?? []);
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
    if (!this.follow()) this.restore(new URLSearchParams());
  }

  // An address such as #track=count&status=wrong, or #case=count-0007.
  follow() {
    if (!location.hash.includes("=")) return false;
    this.restore(new URLSearchParams(location.hash.slice(1)));
    byId("cases").scrollIntoView();
    return true;
  }

  restore(wanted) {
    for (const field of this.fields) {
      if (field === this.fields.level) fillSelect(field, this.data.levels[this.fields.track.value] ?? []);
      if (field.name) field.value = wanted.get(field.name) ?? "";
    }
    this.filter(wanted.get("case"));
  }

  remember() {
    const state = [...new FormData(byId("filters")), ["case", this.shown[this.place]?.id]];
    history.replaceState(null, "", `#${new URLSearchParams(state.filter(([, value]) => value))}`);
  }

  matches(item, { track, level, status, run, images, search }) {
    const all = item.runs.filter(Boolean);
    const outcomes = run ? [item.runs[run]].filter(Boolean) : all;
    if (!outcomes.length || (track && item.track !== track) || (level && item.level !== level)) return false;
    const has = (outcome) =>
      outcome.status === status ||
      outcome.replies.some((reply) => reply.status === status) ||
      (status === "not right" && outcome.status !== "right") ||
      (status === "runs disagree" && all.some(({ score }) => score !== outcome.score && ![score, outcome.score].includes(null)));
    if (status && !outcomes.some(has)) return false;
    if (images && !isEmbedded(item)) return false;
    if (!search) return true;
    const replies = outcomes.flatMap((outcome) => outcome.replies.map((reply) => reply.text ?? ""));
    const texts = [item.id, item.truth, item.description, ...item.facts.flat(), ...replies];
    return texts.some((text) => text.toLowerCase().includes(search.toLowerCase()));
  }

  filter(id) {
    const wanted = Object.fromEntries(new FormData(byId("filters")));
    this.shown = this.data.cases.filter((item) => this.matches(item, wanted));
    byId("count").value = `${this.shown.length.toLocaleString("en")} of ${this.data.cases.length.toLocaleString("en")} cases`;
    this.list.replaceChildren();
    this.list.hidden = byId("case").hidden = !this.shown.length;
    if (this.shown.length) this.choose(Math.max(this.shown.findIndex(id ? (item) => item.id === id : isEmbedded), 0));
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
    this.turns = item.runs.map(() => 0);
    this.describe(item);
  }

  describe(item) {
    const replies = item.runs.map((outcome, place) => outcome?.replies[this.turns[place]]);
    const prompt = replies.find(Boolean).prompt;
    const truth = make("div", {}, make("h4", {}, "Truth"), item.description && make("p", {}, written(item.description)));
    truth.append(make("pre", {}, written(item.truth)), factsLine(item.facts), folded("Prompt", this.data.prompts[prompt], true));
    byId("answers").replaceChildren(truth, ...replies.flatMap((reply, place) => (reply ? this.card(item, place, reply, prompt) : [])));
    const said = replies.map((reply, place) => ({ boxes: reply?.boxes ?? [], colour: BOX_COLOURS[place], dashes: [5, 3] }));
    this.viewer.update({ layers: [{ boxes: item.boxes, colour: TRUTH_COLOUR, dashes: [] }, ...said] });
  }

  card(item, place, reply, promptShown) {
    const { status, score, replies } = item.runs[place], { letter, name } = this.data.runs[place];
    const verdict = statusMark(status, status === "partly right" ? `${status}, ${score.toFixed(2)}` : status);
    const title = make("span", {}, this.data.runs.length > 1 ? `${letter} · ${name}` : name);
    const turns = make("div", { className: "switch" });
    const label = (one) => ["repeat", "rotation"].filter((key) => replies.at(-1)[key]).map((key) => `${key} ${one[key] + 1}`).join(", ");
    fillSwitch(turns, replies.map(label), this.turns[place], (turn) => {
      this.turns[place] = turn;
      this.describe(item);
    });
    const readAs = reply.rotation ? "Read as, in the first rotation's letters" : "Read as";
    return make(
      "div", { className: `run-${place}` }, make("h4", {}, title, verdict), turns,
      ...(reply.answer === null ? [make("p", {}, UNREAD[reply.status])] : block(readAs, reply.answer)),
      ...(reply.error ? block("Error", reply.error) : []),
      ...(reply.text === null ? [] : block("Raw reply", reply.text)),
      reply.reasoning && folded("Reasoning", reply.reasoning),
      reply.prompt !== promptShown && folded("Its own prompt", this.data.prompts[reply.prompt]),
      factsLine(reply.facts),
    );
  }

  press(event) {
    const { top, bottom } = byId("case").getBoundingClientRect();
    const typing = event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey;
    if (typing || top > innerHeight || bottom <= 0) return;
    const actions = {
      j: () => this.step(1), k: () => this.step(-1), f: () => this.viewer.flip(), b: () => this.viewer.toggleBoxes(),
      "+": () => this.viewer.stepZoom(1), "=": () => this.viewer.stepZoom(1), "-": () => this.viewer.stepZoom(-1),
    };
    actions[event.key.toLowerCase()]?.();
  }
}

// The images come last in the file, so that the scores show while they are still being read.
addEventListener("DOMContentLoaded", () => new Browser());
