
// The truth of the chosen case, each run's answer beside it, and under them what the runs were asked.

const UNREAD = {
  answered: "A judge read it.",
  unparsed: "It holds no single clear answer, and scores 0.",
  truncated: "The token cap cut it off before an answer, and it scores 0.",
  error: "Not scored.",
};
// The same in both themes, since the images are.
const BOX_COLOURS = ["#2f6bff", "#ff7a1a", "#b04dff", "#00b5cc", "#ff3da1", "#c9b400", "#7d8aa3", "#b5653f"];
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

function closeUp([label, digest]) {
  const holder = make("figure", {}, make("figcaption", {}, written(label)));
  loadPicture(digest).then((image) =>
    holder.append(image ? Object.assign(image, { alt: label }) : make("p", {}, "This close-up is not in this file.")),
  );
  return holder;
}

class Answers {
  constructor(data, viewer) {
    Object.assign(this, { data, viewer });
  }

  // `turns` says which repeat or rotation each run shows.
  show(item, turns = item.runs.map(() => 0)) {
    const replies = item.runs.map((outcome, place) => outcome?.replies[turns[place]]);
    const truth = make("div", {}, make("h4", {}, "Truth"), item.description && make("p", {}, written(item.description)));
    truth.append(make("pre", {}, written(item.truth)), factsLine(item.facts));
    const [said, asked] = byId("answers").children;
    said.replaceChildren(truth, ...replies.flatMap((reply, place) => (reply ? this.card(item, place, turns) : [])));
    asked.replaceChildren(...this.questions(replies));
    const layers = replies.map((reply, place) => ({ boxes: reply?.boxes ?? [], colour: BOX_COLOURS[place], dashes: [5, 3] }));
    this.viewer.update({ layers: [{ boxes: item.boxes, colour: TRUTH_COLOUR, dashes: [] }, ...layers] });
  }

  // Each different question once, with the runs that got it.
  questions(replies) {
    const groups = new Map();
    replies.forEach((reply, place) => {
      if (!reply || reply.gate === "answered") return;
      const key = JSON.stringify([reply.prompt, reply.gate, reply.closeUps]);
      groups.set(key, [...(groups.get(key) ?? []), place]);
    });
    return [...groups.values()].flatMap((places) => {
      const { prompt, gate, closeUps } = replies[places[0]];
      const who = places.length < replies.length ? ` to ${places.map((place) => this.data.runs[place].letter).join(", ")}` : "";
      const title = gate === "not kept"
        ? `The task alone. It was sent${who} with the diff's measurements and close-ups, which this run did not keep.`
        : `Prompt sent${who}`;
      return [folded(title, this.data.prompts[prompt], true), ...closeUps.map(closeUp)];
    });
  }

  card(item, place, turns) {
    const { status, score, replies } = item.runs[place], { letter, name } = this.data.runs[place];
    const reply = replies[turns[place]];
    const verdict = statusMark(status, status === "partly right" ? `${status}, ${score.toFixed(2)}` : status);
    const title = make("span", { title: name }, this.data.runs.length > 1 ? `${letter} · ${name.split("/").at(-1)}` : name);
    const choices = make("div", { className: "switch" });
    const label = (one) => ["repeat", "rotation"].filter((key) => replies.at(-1)[key]).map((key) => `${key} ${one[key] + 1}`).join(", ");
    fillSwitch(choices, replies.map(label), turns[place], (turn) => this.show(item, turns.with(place, turn)));
    const card = (...parts) => make("div", { className: `run-${place}` }, make("h4", {}, title, verdict), choices, ...parts);
    if (reply.gate === "answered") {
      return card(make("p", {}, make("b", {}, "Answered by the diff."), " No pixel differs, so the model was not asked."));
    }
    const readAs = reply.rotation ? "Read as, in the first rotation's letters" : reply.fromProse ? "Read from its sentences as" : "Read as";
    return card(
      ...(reply.answer === null ? [make("p", {}, UNREAD[reply.status])] : block(readAs, reply.answer)),
      ...(reply.error ? block("Error", reply.error) : []),
      ...(reply.text === null ? [] : block("Raw reply", reply.text)),
      reply.reasoning && folded("Reasoning", reply.reasoning),
      factsLine(reply.facts),
    );
  }
}
