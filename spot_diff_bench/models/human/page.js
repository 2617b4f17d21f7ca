const [status, prompt, form, input, main] = ["#status", "#prompt", "form", "input", "main"].map((selector) =>
  document.querySelector(selector),
);
let open = null;

// One image pixel is one screen pixel, on a dense display and at any zoom.
function fit() {
  for (const image of main.querySelectorAll("img")) {
    image.style.width = `${image.naturalWidth / devicePixelRatio}px`;
  }
}

function clear(message) {
  open = null;
  status.textContent = message;
  prompt.textContent = "";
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
  status.textContent = `Question ${question.number}. ${question.click ? "Click in the image." : "Type only the answer."}`;
  prompt.textContent = question.prompt;
  main.replaceChildren(...figures);
  main.className = question.click ? "click" : "";
  form.hidden = question.click;
  input.value = "";
  open = question;
  fit();
  scrollTo(0, 0);
  input.focus();
}

async function next(answer) {
  try {
    if (answer) {
      const body = JSON.stringify({ number: open.number, ...answer });
      clear("Saving…");
      await fetch("answer", { method: "POST", body });
    }
    let question = {};
    while (!question.number && !question.finished) question = await (await fetch("question")).json();
    if (question.finished) clear("That was the last question. The result is in the terminal.");
    else await show(question);
  } catch {
    clear("The run has ended. The terminal has the result, or says how to resume.");
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (open && input.value.trim()) next({ text: input.value.trim() });
});
// A click event gives whole CSS pixels, which on a dense display are too coarse for one image pixel.
main.addEventListener("pointerdown", (event) => {
  if (!open?.click || event.button || event.target.tagName !== "IMG") return;
  const box = event.target.getBoundingClientRect();
  const scale = event.target.naturalWidth / box.width;
  next({ point: [event.clientX - box.left, event.clientY - box.top].map((at) => Math.max(0, Math.floor(at * scale))) });
});
addEventListener("resize", fit);
next();
