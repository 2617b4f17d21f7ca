const [status, prompt, form, input, send, unseen, refusal, scroll, main] =
  ["#status", "#prompt", "form", "input", "#answer", "#unseen", "#refusal", "#scroll", "main"].map((selector) =>
    document.querySelector(selector),
  );
// The second half of a double click comes this many milliseconds after the first, at most.
const DOUBLE_CLICK = 500;
// A press that moves further than this many CSS pixels is a drag.
const SLIP = 10;
let open = null, press = null, settling;

// One image pixel is one screen pixel, on a dense display and at any zoom.
function fit() {
  const images = [...main.querySelectorAll("img")];
  for (const image of images) image.style.width = `${image.naturalWidth / devicePixelRatio}px`;
  const boxes = images.map((image) => image.getBoundingClientRect()), { clientWidth, clientHeight } = document.documentElement;
  const ways = [
    boxes.some((box) => box.right + scrollX > clientWidth) && "right",
    boxes.some((box) => box.bottom + scrollY > clientHeight) && "down",
  ].filter(Boolean);
  const what = images.length > 1 ? "each image" : "the image";
  scroll.textContent = ways.length ? `Scroll ${ways.join(" and ")} to see the whole of ${what}.` : "";
}

function clear(message) {
  open = null;
  status.textContent = message;
  prompt.textContent = refusal.textContent = scroll.textContent = "";
  form.hidden = true;
  // The last images go first, or the next ones would flip over them.
  main.replaceChildren();
}

async function show(question) {
  const figures = await Promise.all(
    question.images.map(async (source, place) => {
      const [figure, caption, image] = ["figure", "figcaption", "img"].map((tag) => document.createElement(tag));
      image.alt = caption.textContent = `Image ${place + 1}`;
      image.src = source;
      image.draggable = false;
      await image.decode();
      figure.append(caption, image);
      return figure;
    }),
  );
  status.textContent = `Question ${question.place}. ${question.click ? "Click in the image." : "Type only the answer."}`;
  prompt.textContent = question.prompt;
  main.replaceChildren(...figures);
  main.className = question.click ? "click" : "";
  form.hidden = false;
  input.hidden = send.hidden = question.click;
  input.value = "";
  // Until this button is enabled, no click counts: it would be aimed at the question before.
  unseen.disabled = true;
  clearTimeout(settling);
  settling = setTimeout(() => (unseen.disabled = false), DOUBLE_CLICK);
  open = question;
  scrollTo(0, 0);
  fit();
  input.focus();
}

async function next(answer) {
  const question = open;
  let state = {};
  try {
    if (answer) {
      clear("Saving…");
      const body = JSON.stringify({ number: question.number, ...answer });
      state = await (await fetch("answer", { method: "POST", body })).json();
    }
    while (!(state.number || state.refusal || state.ended)) state = await (await fetch("question")).json();
  } catch {
    state = { ended: true };
  }
  if (state.done) return clear("Done. That was the last question, and your result is in the terminal.");
  if (state.ended) return clear("The run has stopped. To go on from here, run the same command again.");
  await show(state.refusal ? question : state);
  refusal.textContent = state.refusal ?? "";
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (open && input.value.trim()) next({ text: input.value.trim() });
});
unseen.addEventListener("click", (event) => open && event.detail < 2 && next({ unseen: true }));
// A swipe gives no click event. A click's own position is in whole CSS pixels, which are too coarse on a dense display.
main.addEventListener("pointerdown", (event) => (press = unseen.disabled ? null : event));
main.addEventListener("click", (event) => {
  if (!open?.click || press?.target.tagName !== "IMG" || !press.target.isConnected || event.detail > 1) return;
  if (Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLIP) return;
  const box = press.target.getBoundingClientRect();
  const scale = press.target.naturalWidth / box.width;
  next({ point: [press.clientX - box.left, press.clientY - box.top].map((at) => Math.max(0, Math.floor(at * scale))) });
});
addEventListener("resize", fit);
next();
