// Runs inside a page: it measures the elements, and tries edits on them. The choices are made in Python.
window.spotDiffInPage = (() => {
  const MAX_ELEMENTS = 4000;
  const PICTURES = new Set(["img", "svg", "canvas", "video", "iframe", "object", "embed", "progress", "meter"]);
  const FIELDS = new Set(["input", "textarea", "select"]);
  const SIDES = ["top", "right", "bottom", "left"];
  const CORNERS = ["top-left", "top-right", "bottom-right", "bottom-left"];
  const COLOR = /\b(?:rgba?|oklch|oklab|lab|lch|color)\([^()]*\)/g;
  const STYLES = [
    "display", "height", "translate", "position", "opacity", "font-size", "font-weight", "letter-spacing",
    "line-height", "text-align", "justify-content", "flex-direction", "column-gap", "row-gap",
  ];

  // An item is an element in view. A mark is what leaves ink: a text node, or an element that paints.
  let items = [];
  let marks = [];
  let restore = null;

  // Boxes

  const boxOf = (rect) => [rect.left, rect.top, rect.right, rect.bottom];
  const grown = (b, by) => [b[0] - by, b[1] - by, b[2] + by, b[3] + by];
  const common = (a, b) => a.map((edge, i) => (i < 2 ? Math.max : Math.min)(edge, b[i]));
  const union = (boxes) => boxes.reduce((a, b) => a.map((edge, i) => (i < 2 ? Math.min : Math.max)(edge, b[i])));
  const solid = (b) => b[2] - b[0] > 0.5 && b[3] - b[1] > 0.5;
  const meets = (a, b) => solid(common(a, b));
  const holds = (a, b) => b.every((edge, i) => (i < 2 ? edge >= a[i] - 0.5 : edge <= a[i] + 0.5));
  const distance = (a, b) => Math.max(...a.map((edge, i) => Math.abs(edge - b[i])));

  const range = document.createRange();
  function boxesOf(node) {
    if (node.nodeType !== Node.TEXT_NODE) return [boxOf(node.getBoundingClientRect())];
    range.selectNodeContents(node);
    return [...range.getClientRects()].map(boxOf).filter(solid);
  }

  // A line's box is taller than its letters, and close lines overlap without touching.
  function inkOf(mark, box) {
    const trim = mark.node.nodeType === Node.TEXT_NODE ? (box[3] - box[1]) * 0.14 : 0;
    return [box[0], box[1] + trim, box[2], box[3] - trim];
  }

  // Colours

  const known = new Map();
  let swatch = null;
  function rgba(css) {
    if (!known.has(css)) {
      const plain = css.match(/^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.]+))?\)$/);
      if (plain) {
        known.set(css, [+plain[1], +plain[2], +plain[3], +(plain[4] ?? 1)]);
      } else {
        swatch ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
        swatch.clearRect(0, 0, 1, 1);
        swatch.fillStyle = css;
        swatch.fillRect(0, 0, 1, 1);
        const [r, g, b, a] = swatch.getImageData(0, 0, 1, 1).data;
        known.set(css, [r, g, b, a / 255]);
      }
    }
    return known.get(css);
  }
  const over = (top, under) => under.map((value, i) => Math.round(top[i] * top[3] + value * (1 - top[3])));

  // The colour that an element gives to what stands on it. A gradient counts as the mean of its stops.
  function surfaceOf(style, backdrop) {
    const flat = over(rgba(style.backgroundColor), backdrop);
    const stops = (style.backgroundImage.match(COLOR) ?? []).map((css) => over(rgba(css), flat));
    if (!stops.length || style.backgroundClip === "text") return flat;
    return flat.map((_, i) => Math.round(stops.reduce((sum, stop) => sum + stop[i], 0) / stops.length));
  }

  // How far shadows and outlines paint beyond the element's box.
  function reachOf(style) {
    const shadows = `${style.boxShadow},${style.textShadow}`.replace(COLOR, "").split(",");
    const reaches = shadows.filter((shadow) => !shadow.includes("inset")).map((shadow) => {
      const [x = 0, y = 0, blur = 0, spread = 0] = (shadow.match(/-?[\d.]+/g) ?? []).map(Number);
      return Math.max(Math.abs(x), Math.abs(y)) + 1.5 * blur + spread;
    });
    const outline = style.outlineStyle === "none" ? 0 : parseFloat(style.outlineWidth) + parseFloat(style.outlineOffset);
    return Math.max(0, outline, ...reaches);
  }

  // Measuring

  function collect(element, clip, backdrop) {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.opacity === "0" || items.length >= MAX_ELEMENTS) return;
    const [box] = boxesOf(element);
    const clips = style.overflow !== "visible" && element !== document.body;
    if (clips && !meets(box, clip)) return;
    const tag = element.localName;
    const surface = surfaceOf(style, backdrop);
    const item = { element, style, box, clip, backdrop, surface, first: marks.length, reach: 0 };
    const shown = style.visibility === "visible";
    if (shown && meets(box, clip)) {
      item.id = items.push(item) - 1;
      item.reach = reachOf(style);
      item.borders = SIDES.map((side) => parseFloat(style.getPropertyValue(`border-${side}-width`)));
      item.picture = PICTURES.has(tag) || style.backgroundImage.includes("url(");
      item.gradient = style.backgroundImage.includes("gradient(");
      item.painted =
        item.picture || FIELDS.has(tag) || item.reach > 0 || distance(surface, backdrop) > 2 ||
        (item.gradient && style.backgroundClip !== "text") ||
        item.borders.some((width, i) => width && rgba(style.getPropertyValue(`border-${SIDES[i]}-color`))[3]);
      if (item.painted) marks.push({ node: element, item, boxes: [box], clip });
    }
    if (!PICTURES.has(tag) && !FIELDS.has(tag)) {
      const inner = clips ? common(clip, box) : clip;
      for (const node of element.childNodes) {
        if (node.nodeType === Node.ELEMENT_NODE) {
          collect(node, inner, surface);
        } else if (shown && node.nodeType === Node.TEXT_NODE && node.data.trim()) {
          const boxes = boxesOf(node);
          if (boxes.some((line) => meets(line, inner))) marks.push({ node, item, boxes, clip: inner });
        }
      }
    }
    item.marks = marks.slice(item.first);
  }

  function wordsOf({ node, item }) {
    if (node.nodeType === Node.TEXT_NODE) {
      const words = node.data.replace(/\s+/g, " ").trim();
      return item.style.textTransform === "uppercase" ? words.toUpperCase() : words;
    }
    if (node.localName === "select") return node.selectedOptions[0]?.label ?? "";
    const typed = FIELDS.has(node.localName) && !/checkbox|radio|range|color|password|file/.test(node.type);
    return typed ? node.value || node.placeholder : "";
  }
  const linesOf = (some) => some.map(wordsOf).filter(Boolean);
  const isText = (mark) => mark.node.nodeType === Node.TEXT_NODE;

  // The ranges of weight that the element's web fonts hold. A system font's are unknown.
  function weightsOf(style, faces) {
    const unquoted = (name) => name.trim().replace(/^["']|["']$/g, "");
    const families = style.fontFamily.split(",").map(unquoted);
    return families
      .map((family) => faces.filter((face) => unquoted(face.family) === family))
      .filter((some) => some.length)
      .map((some) => some.map((face) => {
        const ends = face.weight.replace("normal", "400").replace("bold", "700").split(" ").map(Number);
        return [ends[0], ends.at(-1)];
      }));
  }

  function factsOf(item, faces) {
    const { element, style } = item;
    const texts = item.marks.filter(isText);
    const own = texts.length === 1 && texts[0].node.parentNode === element ? texts[0] : null;
    const children = items.filter((other) => other.element.parentNode === element && other.marks.length);
    const each = (name) => (part) => style.getPropertyValue(name.replace("*", part));
    return {
      id: item.id,
      tag: element.localName,
      family: `${element.localName}.${element.getAttribute("class")}.${style.fontSize}`,
      box: union(item.marks.flatMap((mark) => mark.boxes)),
      lines: linesOf(item.marks),
      own_text: own?.node.data ?? null,
      rows: own?.boxes.length ?? 0,
      painted: item.painted,
      picture: item.picture,
      holds_gradient: item.marks.some((mark) => mark.item.gradient),
      parts: children.length + texts.filter((mark) => mark.node.parentNode === element).length,
      painted_parts: children.filter((child) => child.painted).length,
      backdrop: item.backdrop,
      surface: item.surface,
      fill: rgba(style.backgroundColor),
      ink: rgba(style.webkitTextFillColor),
      inks: texts.filter((mark) => distance(mark.item.surface, item.surface) === 0)
        .map((mark) => over(rgba(mark.item.style.color), item.surface)),
      gradient: item.gradient && !item.picture
        ? style.backgroundImage.replace(COLOR, (css) => `rgba(${rgba(css).join(", ")})`) : null,
      borders: item.borders,
      border_colors: SIDES.map(each("border-*-color")).map((css) => over(rgba(css), item.surface)),
      paddings: SIDES.map(each("padding-*")).map((css) => parseFloat(css) || 0),
      radii: CORNERS.map(each("border-*-radius")),
      weights: own ? weightsOf(style, faces) : [],
      style: Object.fromEntries(STYLES.map((name) => [name, style.getPropertyValue(name)])),
    };
  }

  // Trying edits

  // The offsets at which a text goes on to a new line.
  function breaksOf(node) {
    if (boxesOf(node).length < 2) return "";
    const breaks = [];
    let top = null;
    for (let i = 0; i < node.length; i++) {
      if (/\s/.test(node.data[i])) continue;
      range.setStart(node, i);
      range.setEnd(node, i + 1);
      const rect = range.getBoundingClientRect();
      if (top !== null && rect.top > top + 2) breaks.push(i);
      top = rect.top;
    }
    return breaks.join();
  }

  function isCovered({ element, marks: own }) {
    return own.flatMap((mark) => mark.boxes).some(([x1, y1, x2, y2]) =>
      [0.15, 0.5, 0.85].some((share) => {
        const top = document.elementFromPoint(x1 + (x2 - x1) * share, y1 + (y2 - y1) * share);
        if (!top || top.contains(element) || element.contains(top)) return false;
        return marks.some((mark) => mark.node.contains(top));
      }));
  }

  function apply(item, edit) {
    const { element } = item;
    const inline = element.getAttribute("style");
    const node = edit.text === null ? null : item.marks.find(isText).node;
    const words = node?.data;
    const cssText = element.style.cssText;
    for (const [name, value] of Object.entries(edit.styles)) element.style.setProperty(name, value, "important");
    if (node) node.data = edit.text;
    restore = () => {
      element.style.cssText = cssText;
      if (inline === null) element.removeAttribute("style");
      if (node) node.data = words;
    };
  }

  function undo() {
    restore?.();
    restore = null;
  }

  const shiftOf = (before, after) =>
    before.length === after.length ? Math.max(...before.map((box, i) => distance(box, after[i]))) : Infinity;

  // Whether a mark now touches one that it was clear of, or has left one that held it.
  function collides(mark, now, other, otherNow) {
    const pairs = (mine, theirs, test) =>
      mine.some((a) => theirs.some((b) => test(inkOf(mark, a), inkOf(other, b))));
    const inside = (mine, theirs) => theirs.length === 1 && mine.every((a) => holds(theirs[0], inkOf(mark, a)));
    if (inside(mark.boxes, other.boxes)) return !inside(now, otherNow);
    const touch = (a, b) => meets(grown(a, 1.5), b);
    return pairs(now, otherNow, touch) && !pairs(mark.boxes, other.boxes, touch);
  }

  // The reason to reject the edit that was just applied, as far as layout can tell.
  function faultOf(item, edit, breaks) {
    const now = new Map(marks.map((mark) => [mark, boxesOf(mark.node)]));
    const own = new Set(item.marks);
    const shift = (mark) => shiftOf(mark.boxes, now.get(mark));
    if (marks.some((mark) => !own.has(mark) && shift(mark) > 0.01)) return "reflow";
    if (item.marks.filter(isText).some((mark, i) => breaksOf(mark.node) !== breaks[i])) return "reflow";
    const furthest = Math.max(...item.marks.map(shift));
    if (furthest < 0.01 && edit.shift[0] > 0) return "no_effect";
    if (furthest < edit.shift[0] || furthest > edit.shift[1]) return edit.shift[0] ? "off_tier" : "reflow";
    const moved = item.marks.filter((mark) => shift(mark) > 0.01);
    for (const mark of moved) {
      const clip = item.marks[0].clip;
      if (!now.get(mark).every((box) => holds(clip, inkOf(mark, box)))) return "hidden";
      if (marks.some((other) => other !== mark && collides(mark, now.get(mark), other, now.get(other)))) {
        return "collision";
      }
    }
    return null;
  }

  return {
    // Wait for fonts and images, and stop all that moves.
    async settle() {
      const still = new CSSStyleSheet();
      still.replaceSync(`*, ::before, ::after {
        transition: none !important; caret-color: transparent !important; scroll-behavior: auto !important }`);
      document.adoptedStyleSheets = [...document.adoptedStyleSheets.filter((sheet) => !sheet.still), still];
      still.still = true;
      const inView = [...document.images].filter((image) =>
        image.checkVisibility() && image.getBoundingClientRect().top < innerHeight);
      for (const image of inView) image.loading = "eager";
      await Promise.allSettled(inView.map((image) => image.decode()));
      // Fonts start to load only when layout needs them.
      document.documentElement.getBoundingClientRect();
      await Promise.allSettled([...document.fonts].filter((face) => face.status === "loading").map((face) => face.loaded));
      await document.fonts.ready;
      for (const video of document.querySelectorAll("video")) {
        video.autoplay = false;
        video.pause();
        video.currentTime = 0;
      }
      for (const animation of document.getAnimations()) {
        const ends = animation.playbackRate && Number.isFinite(animation.effect.getComputedTiming().endTime);
        if (ends) animation.finish();
        else animation.cancel();
      }
    },

    // The facts of each element that is wholly in view, and every line of text in view.
    measure() {
      [items, marks] = [[], []];
      const view = [0, 0, innerWidth, innerHeight];
      const canvas = over(rgba(getComputedStyle(document.documentElement).backgroundColor), [255, 255, 255]);
      if (document.body) collect(document.body, view, canvas);
      const faces = [...document.fonts].filter((face) => face.status === "loaded");
      const whole = (item) => item.marks.length && item.marks.every((mark) =>
        mark.boxes.every((box) => holds(isText(mark) ? mark.clip : item.clip, inkOf(mark, box))));
      return { elements: items.filter(whole).map((item) => factsOf(item, faces)), lines: linesOf(marks) };
    },

    // Try each edit until one passes, and leave that one applied.
    attempt(edits) {
      const rejected = [];
      for (const edit of edits) {
        const item = items[edit.id];
        if (isCovered(item)) {
          rejected.push("hidden");
          continue;
        }
        const breaks = item.marks.filter(isText).map((mark) => breaksOf(mark.node));
        apply(item, edit);
        const fault = faultOf(item, edit, breaks);
        if (!fault) {
          const applied = {
            box: union(item.marks.flatMap((mark) => [...mark.boxes, ...boxesOf(mark.node)])),
            reach: Math.max(...item.marks.map((mark) => mark.item.reach)),
            lines: linesOf(item.marks),
            other_lines: linesOf(marks.filter((mark) => !item.marks.includes(mark))),
          };
          return { rejected, applied };
        }
        undo();
        rejected.push(fault);
      }
      return { rejected, applied: null };
    },

    undo,
  };
})();
undefined;
