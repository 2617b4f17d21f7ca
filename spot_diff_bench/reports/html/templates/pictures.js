"use strict";
// A case's images: from inside this file, from their own files, or from a folder that the reader picks.

const pickedFiles = new Map();

function pickFolder(files) {
  for (const file of files) pickedFiles.set(file.name.replace(/\.png$/, ""), file);
}

let imageElements;

function imageElement(digest) {
  imageElements ??= new Map([...document.querySelectorAll("script[data-image]")].map((one) => [one.dataset.image, one]));
  return imageElements.get(digest);
}

const isEmbedded = (item) => item.images.every((digest) => imageElement(digest)?.firstChild);

// Null if it is nowhere. Nothing is decoded before it is asked for.
async function loadPicture(digest) {
  const element = imageElement(digest);
  const image = new Image();
  if (element?.textContent) image.src = `data:image/png;base64,${element.textContent}`;
  else if (pickedFiles.has(digest)) image.src = URL.createObjectURL(pickedFiles.get(digest));
  else if (element) image.src = `./${element.dataset.file.split("/").map(encodeURIComponent).join("/")}`;
  else return null;
  const loaded = await new Promise((resolve) => {
    image.onload = () => resolve(image);
    image.onerror = () => resolve(null);
  });
  URL.revokeObjectURL(image.src);
  return loaded;
}

// Null for a linked file, which a browser shows but does not let a page read.
function pixelsOf(image) {
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  try {
    return context.getImageData(0, 0, image.width, image.height);
  } catch {
    return null;
  }
}

// The box around what differs between two images, or from the corner of one. Null if nothing does.
function boxOfInterest([first, second]) {
  if (!first || (second && second.data.length !== first.data.length)) return null;
  const [ours, theirs] = [first, second].map((pixels) => pixels && new Uint32Array(pixels.data.buffer));
  const box = [Infinity, Infinity, 0, 0];
  for (let index = 0; index < ours.length; index++) {
    if (ours[index] === (theirs ? theirs[index] : ours[0])) continue;
    const x = index % first.width, y = Math.floor(index / first.width);
    box[0] = Math.min(box[0], x);
    box[1] = Math.min(box[1], y);
    box[2] = Math.max(box[2], x + 1);
    box[3] = y + 1;
  }
  return box[2] ? box : null;
}
