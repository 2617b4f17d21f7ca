
// The whole image beside a zoom, in which each of its pixels is a square of whole device pixels.

const ZOOMS = [1, 2, 4, 8, 16, 32];
const TRUTH_COLOUR = "#12b459";
const byId = (id) => document.getElementById(id);

// Strings become text nodes, so nothing that a model wrote is ever read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === ""));
  return element;
}

function fillSwitch(holder, labels, chosen, choose) {
  if (holder.children.length !== labels.length) holder.replaceChildren(...labels.map(() => make("button")));
  labels.forEach((textContent, index) => {
    Object.assign(holder.children[index], { textContent, onclick: () => choose(index) });
    holder.children[index].setAttribute("aria-pressed", index === chosen);
  });
  holder.hidden = labels.length < 2;
}

class Viewer {
  images = [];
  layers = [];
  showsBoxes = true;
  whole = byId("whole");
  loupe = byId("zoom");

  constructor() {
    byId("show-boxes").onclick = () => this.toggleBoxes();
    this.whole.onpointerdown = this.whole.onpointermove = (event) => {
      if (!event.buttons || !this.images.length) return;
      const scale = this.images[this.side].width / this.whole.clientWidth;
      this.update({ centre: [event.offsetX * scale, event.offsetY * scale] });
    };
    this.loupe.onpointerdown = (event) => {
      this.loupe.setPointerCapture(event.pointerId);
      this.grip = this.pointAt(event);
    };
    this.loupe.onpointermove = (event) => {
      if (!this.images.length) return;
      this.pointer = this.pointAt(event);
      const dragged = (value, axis) => value + Math.round(this.grip[axis] - this.pointer[axis]);
      this.update(event.buttons && this.grip ? { centre: this.centre.map(dragged) } : {});
    };
    this.loupe.onpointerleave = () => this.update({ pointer: null });
    new ResizeObserver(() => this.update()).observe(this.loupe.parentElement);
  }

  async show(item) {
    this.item = item;
    this.images = [];
    const images = await Promise.all(item.images.map(loadPicture));
    if (this.item !== item) return;
    const found = images.every(Boolean);
    byId("viewer").hidden = !found;
    byId("no-image").hidden = found;
    if (!found) return;
    const pixels = images.map(pixelsOf);
    const [x1, y1, x2, y2] = item.boxes[0] ?? (pixels.every(Boolean) && boxOfInterest(pixels) || [0, 0, ...item.size]);
    const aspect = images[0].width / images[0].height;
    byId("viewer").style.setProperty("--aspect", aspect);
    const share = Math.max((x2 - x1) / this.loupe.parentElement.clientWidth, (y2 - y1) / Math.max(this.whole.clientWidth / aspect, 256));
    const zoom = ZOOMS.findLast((times) => times <= 8 && times * share <= 0.85) ?? 2;
    this.update({ images, pixels, zoom, side: images.length - 1, centre: [(x1 + x2) / 2, (y1 + y2) / 2] });
    byId("viewer").dataset.case = item.id;
  }

  flip() {
    this.update({ side: (this.side + 1) % this.images.length });
  }

  toggleBoxes() {
    this.update({ showsBoxes: !this.showsBoxes });
  }

  stepZoom(step) {
    this.update({ zoom: ZOOMS[ZOOMS.indexOf(this.zoom) + step] ?? this.zoom });
  }

  pointAt(event) {
    return [event.offsetX, event.offsetY].map((at, axis) => this.corner[axis] + (at * devicePixelRatio) / this.scale);
  }

  update(changes = {}) {
    Object.assign(this, changes);
    const image = this.images[this.side];
    if (!image) return;
    const sides = this.images.length === 2 ? ["Before", "After"] : this.images.map((_, index) => `Image ${index + 1}`);
    fillSwitch(byId("sides"), sides, this.side, (side) => this.update({ side }));
    fillSwitch(byId("zooms"), ZOOMS.map((times) => `${times}×`), ZOOMS.indexOf(this.zoom), (index) => this.update({ zoom: ZOOMS[index] }));
    byId("show-boxes").setAttribute("aria-pressed", this.showsBoxes);
    byId("show-boxes").parentElement.hidden = !this.layers.some((layer) => layer.boxes.length);
    const whole = this.drawWhole(image);
    const frame = this.drawLoupe(image);
    for (const [colour, thickness] of [["#0007", 2], ["#fff", 1]]) {
      this.outline(whole, frame, this.whole.width / image.width, [0, 0], colour, [], thickness);
    }
    this.describePixel(this.pixels[this.side]);
  }

  drawWhole(image) {
    const canvas = this.whole;
    canvas.width = Math.max(Math.round(canvas.clientWidth * devicePixelRatio), 1);
    canvas.height = Math.round((canvas.width * image.height) / image.width);
    const context = canvas.getContext("2d");
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, canvas.width, canvas.height);
    this.drawBoxes(context, canvas.width / image.width, [0, 0]);
    return context;
  }

  // Returns the box of the image that it shows.
  drawLoupe(image) {
    const canvas = this.loupe, { clientWidth, clientHeight } = canvas.parentElement;
    const size = [clientWidth, clientHeight].map((length) => Math.floor(length * devicePixelRatio));
    [canvas.width, canvas.height] = size;
    [canvas.style.width, canvas.style.height] = size.map((length) => `${length / devicePixelRatio}px`);
    this.scale = this.zoom * Math.max(Math.round(devicePixelRatio), 1);
    const span = size.map((length) => Math.ceil(length / this.scale));
    this.corner = [image.width, image.height].map((length, axis) =>
      Math.max(Math.min(Math.round(this.centre[axis] - span[axis] / 2), length - span[axis]), 0),
    );
    this.centre = this.corner.map((edge, axis) => edge + span[axis] / 2);
    const context = canvas.getContext("2d");
    context.imageSmoothingEnabled = false;
    context.drawImage(image, ...this.corner, ...span, 0, 0, ...span.map((length) => length * this.scale));
    this.drawBoxes(context, this.scale, this.corner);
    const frame = [...this.corner, ...this.corner.map((edge, axis) => edge + span[axis])];
    canvas.setAttribute("aria-label", `Pixels ${frame.join(", ")} at ${this.zoom} times their size`);
    return frame;
  }

  drawBoxes(context, scale, corner) {
    for (const { boxes, colour, dashes } of this.showsBoxes ? this.layers : []) {
      for (const box of boxes) this.outline(context, box, scale, corner, colour, dashes, dashes.length ? 2 : 3);
    }
  }

  // The line runs outside the box, so that it hides none of the pixels within.
  outline(context, box, scale, corner, colour, dashes, thickness) {
    const width = thickness * devicePixelRatio;
    const [x1, y1, x2, y2] = box.map((edge, index) => Math.round((edge - corner[index % 2]) * scale));
    context.lineWidth = width;
    context.strokeStyle = colour;
    context.setLineDash(dashes.map((length) => length * devicePixelRatio));
    context.strokeRect(x1 - width / 2, y1 - width / 2, x2 - x1 + width, y2 - y1 + width);
  }

  describePixel(pixels) {
    const [x, y] = (this.pointer ?? []).map(Math.floor);
    const inside = pixels && x >= 0 && y >= 0 && x < pixels.width && y < pixels.height;
    const start = (y * pixels?.width + x) * 4;
    const colour = inside ? ` · rgb(${pixels.data.slice(start, start + 3).join(", ")})` : "";
    byId("pixel").value = this.pointer ? `${x}, ${y}${colour}` : "";
  }
}
