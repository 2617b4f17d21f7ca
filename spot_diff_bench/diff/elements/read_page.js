// Runs in the page, just before the screenshot. Its `read` then lists what the screenshot shows.
(options) => {
  const names = (text) => text.trim().split(/\s+/);
  // Reading a property is most of the cost, so each group is read only where it can matter.
  const ALWAYS = names(`position opacity filter background-color background-image border-width box-shadow
    outline-style color font-family font-size font-weight font-style line-height letter-spacing word-spacing
    text-transform text-decoration-line text-shadow white-space`);
  const BLOCK = names("overflow float text-align text-indent translate rotate scale");
  const CONTAINER = names("gap justify-content align-items align-content justify-items flex-direction flex-wrap");
  const ITEM = names("order flex align-self justify-self grid-column grid-row z-index");
  // getComputedStyle gives these as laid out, so that `auto` would seem to change whenever a neighbour does.
  const SPACING = names("margin padding");
  const SIZING = names("width height min-width max-width min-height max-height transform");
  const PICTURES = new Set(names("img svg canvas video audio embed object iframe frame input select textarea progress meter"));
  const NOUNS = /(?:^|[\s_-])(card|badge|alert|banner|modal|overlay|backdrop|toast|tooltip|sidebar|avatar|icon)(?:\s|$)/;
  const EVERYWHERE = [-1e9, -1e9, 1e9, 1e9];
  const IN_FLOW = -0.5; // Paints above a negative z-index, and below all that is positioned.
  const ROW = 64;

  const rootsOf = (root) => [root, ...[...root.querySelectorAll("*")].flatMap((element) => {
    const inner = element.shadowRoot ?? element.contentDocument;
    return inner ? rootsOf(inner) : [];
  })];
  const roots = rootsOf(document);

  // What changes between now and `read` may differ from the screenshot, so nothing is recorded of it.
  const restless = new Set(), scrolled = [scrollX, scrollY].join();
  const noteAnimations = () => {
    for (const animation of roots.flatMap((root) => root.getAnimations())) {
      if (animation.playState === "running") restless.add(animation.effect?.target);
    }
  };
  const noteMutations = (records) => {
    for (const { type, target, attributeName, addedNodes, removedNodes } of records) {
      const byPlaywright = type === "childList"
        ? [...addedNodes, ...removedNodes].every((node) => /^(style|x-pw-glass)$/.test(node.localName))
        : attributeName === "style" && target.matches("input, textarea, [contenteditable]");
      if (!byPlaywright) restless.add(type === "characterData" ? target.parentNode : target);
    }
  };
  const observer = new MutationObserver(noteMutations);
  const sheets = new Set();
  for (const root of roots) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    if (!options.style) continue;
    // Playwright takes its own copy away as soon as it has the screenshot.
    const sheet = new (root.ownerDocument ?? root).defaultView.CSSStyleSheet();
    sheet.replaceSync(options.style);
    sheets.add(sheet);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  }
  if (options.animations !== "disabled") noteAnimations();
  const stop = () => {
    observer.disconnect();
    for (const root of sheets.size ? roots : []) {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => !sheets.has(sheet));
    }
  };

  const overlap = (a, b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
  const meets = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  const holds = (a, b) => a[0] <= b[0] && a[1] <= b[1] && a[2] >= b[2] && a[3] >= b[3];
  const boxOf = (rect, [x, y]) => [rect.left + x, rect.top + y, rect.right + x, rect.bottom + y];
  const around = (boxes) => boxes.reduce((a, b) =>
    [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])]);

  const colours = new Map(), palette = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const rgba = (colour) => {
    if (!colours.has(colour)) {
      palette.clearRect(0, 0, 1, 1);
      palette.fillStyle = colour;
      palette.fillRect(0, 0, 1, 1);
      colours.set(colour, palette.getImageData(0, 0, 1, 1).data);
    }
    return colours.get(colour);
  };

  const styleOf = (css, element, tag, display, parentDisplay) => {
    const style = { display };
    const read = (group) => {
      for (const name of group) style[name] = css.getPropertyValue(name);
    };
    const specified = element?.computedStyleMap?.();
    const readSpecified = (group) => {
      for (const name of specified ? group : []) style[name] = String(specified.get(name));
    };
    read(ALWAYS);
    readSpecified(SPACING);
    if (display !== "inline" || PICTURES.has(tag)) read(BLOCK), readSpecified(SIZING);
    if (/^inline|cell/.test(display)) read(["vertical-align"]);
    if (/flex|grid/.test(display)) read(CONTAINER);
    if (/grid/.test(display)) readSpecified(["grid-template-columns", "grid-template-rows"]);
    if (/flex|grid/.test(parentDisplay)) read(ITEM);
    if (display === "block") read(["column-count"]);
    if (display === "list-item") read(["list-style-type"]);
    if (tag === "table") read(["border-collapse", "border-spacing", "table-layout"]);
    if (tag === "svg") read(["fill", "stroke"]);
    if (tag === "img") read(["object-fit"]);
    if (style.position !== "static") read(["z-index", "backdrop-filter"]), readSpecified(["top", "right", "bottom", "left"]);
    if (style["border-width"] !== "0px") read(["border-style", "border-color"]);
    if (style["outline-style"] !== "none") read(["outline-width", "outline-color", "outline-offset"]);
    if (style["background-image"] !== "none") read(["background-size", "background-position"]);
    read(["border-radius"]);
    for (const name of ["background-image", "filter", "backdrop-filter", "fill", "stroke"]) {
      if (style[name]?.includes("url(")) style[name] = "image";
    }
    return style;
  };

  const nodes = [], texts = [], styles = new Map(), rows = new Map();
  let shot;

  const addPaint = (paint) => {
    const [, top, , bottom] = overlap(paint.box, shot);
    for (let row = Math.floor(top / ROW); row * ROW < bottom; row++) {
      rows.get(row)?.push(paint) ?? rows.set(row, [paint]);
    }
  };
  const isAbove = (a, b) => {
    const at = a.layer.findIndex((level, index) => level !== b.layer[index]);
    return at < 0 ? a.order > b.order : a.layer[at] > b.layer[at];
  };
  const paintsAt = (box) => (rows.get(Math.floor((box[1] + box[3]) / 2 / ROW)) ?? []).filter((paint) => meets(paint.box, box));

  const isLegible = ([x1, y1, x2, y2], text) => {
    // A line's box is taller than its letters, and may well reach into a neighbour.
    const core = [x1 + 1, y1 + (y2 - y1) / 3, x2 - 1, y2 - (y2 - y1) / 3];
    if (y2 - y1 < 4 || !holds(text.clip, core)) return false;
    let ground, through = text.ink[3] / 255 * text.opacity;
    for (const paint of paintsAt(core)) {
      if (isAbove(paint, text)) through *= 1 - paint.alpha;
      else if (!ground || isAbove(paint, ground)) ground = paint;
    }
    const contrast = ground?.colour ? Math.max(...[0, 1, 2].map((n) => Math.abs(ground.colour[n] - text.ink[n]))) : 255;
    return contrast * through >= 10;
  };

  // The words that can be read, with "…" for each stretch that cannot.
  const legibleWords = (text) => {
    const { parts, range, origin, lines, value } = text;
    if (lines.every((line) => isLegible(line, text))) return value;
    if (!parts || !lines.some((line) => meets(line, text.clip))) return "…";
    return parts.map((part) => part.data.replace(/\S+/g, (word, start) => {
      range.setStart(part, start);
      range.setEnd(part, start + word.length);
      const boxes = [...range.getClientRects()].map((rect) => boxOf(rect, origin));
      return boxes.length && boxes.every((box) => isLegible(box, text)) ? word : "…";
    })).join("").replace(/…(\s*…)+/g, "…");
  };

  const addText = (value, lines, css, at, parts) => {
    const node = { parent: at.parent, tag: "#text", box: around(lines), lines, clip: at.clip };
    nodes.push(node);
    const veiled = at.veiled || css.webkitTextSecurity !== "none" || css.contentVisibility === "hidden";
    if (veiled || !meets(node.box, at.clip)) return void (node.unseen = true);
    // Text whose fill is transparent may be filled by its background.
    const ink = css.webkitTextFillColor, filled = !rgba(ink)[3] && css.backgroundClip === "text";
    const { clip, opacity, layer, range, origin } = at;
    texts.push({ node, value, lines, parts, clip, opacity, layer, range, origin, order: nodes.length,
      ink: rgba(filled ? "gray" : ink) });
  };

  const fieldText = (field, tag) => {
    if (tag === "select") return field.multiple || field.size > 1 ? "" : field.selectedOptions[0]?.label;
    const plain = tag === "textarea" || (tag === "input" && /^(text|search|email|tel|url|number|button|submit|reset)$/.test(field.type));
    if (!plain || /password|one-time-code|cc-/.test(field.autocomplete)) return "";
    return field.scrollWidth <= field.clientWidth + 1 && field.scrollHeight <= field.clientHeight + 1 ? field.value : "";
  };

  const visitChildren = (element, css, at) => {
    const assigned = element.assignedNodes?.() ?? [];
    let children = assigned.length ? assigned : (element.shadowRoot ?? element).childNodes, run = [];
    if (element.localName === "details" && !element.open) children = element.querySelectorAll(":scope > summary");
    if (restless.has(element.shadowRoot)) return;
    // Frameworks split one sentence over several text nodes.
    const endRun = () => {
      const value = run.map((part) => part.data).join("");
      if (/\S/.test(value) && css.visibility === "visible") {
        const lines = [];
        for (const part of run) {
          at.range.selectNodeContents(part);
          for (const rect of at.range.getClientRects()) {
            const box = boxOf(rect, at.origin), last = lines.at(-1);
            if (last?.[1] === box[1]) lines[lines.length - 1] = around([last, box]);
            else if (rect.width) lines.push(box);
          }
        }
        if (lines.length) addText(value, lines, css, at, run);
      }
      run = [];
    };
    for (const child of children) {
      if (child.nodeType === Node.TEXT_NODE) run.push(child);
      else if (child.nodeType === Node.ELEMENT_NODE) run.length && endRun(), visit(child, at);
    }
    if (run.length) endRun();
  };

  // Adds the node, and returns the surroundings of its children.
  const enter = (node, css, style, outer, onTop) => {
    const { position } = style, order = nodes.push(node);
    const at = { ...outer, parent: order - 1, display: style.display, opacity: outer.opacity * style.opacity };
    if (position === "absolute") at.clip = outer.absolute.clip;
    if (position === "fixed") at.clip = outer.fixed.clip;
    if (onTop) at.clip = shot;
    const transformed = (style.transform ?? "none") !== "none", z = parseInt(style["z-index"]);
    const stacks = onTop || transformed || !isNaN(z) || style.opacity < 1 || /fixed|sticky/.test(position);
    if (stacks || position !== "static") {
      const level = onTop ? [1e10, order] : [...outer.stack, z || 0, order];
      at.layer = [...level, IN_FLOW];
      if (stacks) at.stack = level;
    }
    if (/absolute|fixed/.test(position) && css.clip !== "auto") at.veiled = true;
    if (css.clipPath !== "none" || css.maskImage !== "none" || /blur|opacity|image/.test(style.filter)) at.veiled = true;

    node.clip = at.clip;
    if (css.visibility !== "visible" || !at.opacity) node.hidden = true;
    else if (!meets(node.box, at.clip) && !holds(at.clip, node.box)) node.unseen = true;
    else {
      const fill = rgba(style["background-color"]), blurs = (style["backdrop-filter"] ?? "none") !== "none";
      const pictured = PICTURES.has(node.tag) || (style["background-image"] !== "none" && css.backgroundClip !== "text");
      Object.assign(node, { style, layer: at.layer, order });
      if (fill[3] || pictured || blurs) {
        // The page's own background fills the window, whatever the size of its box.
        const whole = node.tag === "html" || node.tag === "body";
        addPaint({ box: overlap(whole ? EVERYWHERE : node.box, at.clip), layer: whole ? [...outer.stack, -1e10] : at.layer, order,
          alpha: at.opacity * (pictured || blurs ? 1 : fill[3] / 255), colour: !pictured && fill[3] === 255 && fill,
          solid: fill[3] === 255 && at.opacity === 1 });
      }
    }
    const ofWindow = node.tag === "html" || (node.tag === "body" && outer.overflow === "visible");
    at.overflow = style.overflow ?? "visible";
    if (at.overflow !== "visible" && !ofWindow) at.clip = overlap(at.clip, node.box);
    if (transformed || position !== "static") at.absolute = { clip: at.clip, box: node.box };
    if (transformed) at.fixed = at.absolute;
    return at;
  };

  // A pseudo-element has no box to ask for, so its text, which cannot be shown to be visible, is left out.
  const visitPseudo = (element, tag, box, at) => {
    const css = at.view.getComputedStyle(element, tag);
    if (tag !== "::backdrop" && (css.content === "none" || css.content === "normal")) return;
    if (css.display === "none") return;
    const style = styleOf(css, null, tag, css.display, at.display), placed = /absolute|fixed/.test(style.position);
    if (placed) {
      const [x, y] = at[style.position].box, [left, top, width, height] = [css.left, css.top, css.width, css.height].map(parseFloat);
      if (!isNaN(left + top + width + height)) box = [x + left, y + top, x + left + width, y + top + height];
    }
    enter({ parent: at.parent, tag, box }, css, style, placed ? at : { ...at, opacity: at.opacity && 1e-6 }, tag === "::backdrop");
  };

  const visit = (element, outer) => {
    const tag = element.localName, css = outer.view.getComputedStyle(element), display = css.display;
    if (display === "none" || /^(script|style|noscript|br|wbr|x-pw-glass)$/.test(tag)) return;
    if (display === "contents") return restless.has(element) || visitChildren(element, css, outer);
    if (element.checkVisibility?.() === false) return;
    const box = boxOf(element.getBoundingClientRect(), outer.origin), node = { parent: outer.parent, tag, box };
    if (restless.has(element)) return void nodes.push({ ...node, unseen: true });
    const style = styleOf(css, element, tag, display, outer.display);
    const onTop = /absolute|fixed/.test(style.position) && element.matches(":modal, :popover-open");
    if (onTop) visitPseudo(element, "::backdrop", box, outer);
    const at = enter(node, css, style, outer, onTop);
    if (!at.opacity) return;
    const classes = element.getAttribute("class") ?? "";
    if (node.style) node.noun = /(^|\s)(btn|button)(\s|$)/.test(classes) ? "button" : NOUNS.exec(classes)?.[1];

    if (!PICTURES.has(tag)) {
      if (node.style) visitPseudo(element, "::before", box, at);
      visitChildren(element, css, at);
      if (node.style) visitPseudo(element, "::after", box, at);
    } else if (node.style && element.contentDocument?.documentElement && Math.abs(box[2] - box[0] - element.offsetWidth) < 1) {
      const x = box[0] + element.clientLeft + parseFloat(css.paddingLeft), y = box[1] + element.clientTop + parseFloat(css.paddingTop);
      const view = element.contentWindow;
      visitWindow(view, [x, y], overlap(at.clip, [x, y, x + view.innerWidth, y + view.innerHeight]), at);
    } else if (node.style) {
      const value = fieldText(element, tag);
      if (value) addText(value, [box], css, at);
    }
  };

  const visitWindow = (view, origin, clip, outer) => {
    const [x, y] = origin, frame = (left, top) => ({ clip, box: [left, top, left + view.innerWidth, top + view.innerHeight] });
    const stack = outer.layer ? [...outer.layer, nodes.length] : [], root = view.document.documentElement;
    const scheme = view.getComputedStyle(root).colorScheme;
    const dark = /dark/.test(scheme) && (!/light/.test(scheme) || view.matchMedia("(prefers-color-scheme: dark)").matches);
    addPaint({ box: clip, layer: [...stack, -2e10], order: 0, alpha: 1, colour: rgba(dark ? "#121212" : "white") });
    visit(root, { ...outer, view, origin, clip, stack, layer: [...stack, IN_FLOW], range: view.document.createRange(),
      absolute: frame(x - view.scrollX, y - view.scrollY), fixed: frame(x, y) });
  };

  const list = (image, masks) => {
    noteMutations(observer.takeRecords());
    noteAnimations();
    const { fullPage, clip } = options, root = document.documentElement, zoom = fullPage ? 1 : visualViewport.scale;
    const scale = zoom * (options.scale === "css" ? 1 : devicePixelRatio);
    const [x, y] = fullPage ? [-scrollX, -scrollY] : [visualViewport.offsetLeft, visualViewport.offsetTop];
    const extent = (name) => Math.max(root[name], document.body?.[name] ?? 0);
    shot = fullPage
      ? [x, y, x + extent("scrollWidth"), y + extent("scrollHeight")]
      : [x, y, x + innerWidth, y + innerHeight];
    if (clip) shot = overlap(shot, [x + clip.x, y + clip.y, x + clip.x + clip.width / zoom, y + clip.y + clip.height / zoom]);
    if (scrolled !== [scrollX, scrollY].join()) restless.add(root);

    visitWindow(window, [0, 0], shot, { parent: -1, opacity: 1 });
    for (const mask of masks) {
      const box = [mask.x, mask.y, mask.x + mask.width, mask.y + mask.height];
      addPaint({ box, layer: [2e10], order: 0, alpha: 1, solid: true });
    }
    for (const text of texts) {
      const words = legibleWords(text).replace(/\s+/g, " ").trim();
      if (words === "…" && text.value.trim() !== "…") text.node.unseen = true;
      else text.node.text = words.toWellFormed();
    }

    const inImage = (box) => box.map((edge, side) => Math.round((edge - shot[side % 2]) * scale * 64) / 64);
    const records = nodes.map((node) => {
      const { parent, tag, box, lines, text, hidden } = node, within = node.clip && overlap(box, node.clip);
      const covered = node.style && paintsAt(within).some((paint) => paint.solid && holds(paint.box, within) &&
        isAbove(paint, node) && !(paint.order > node.order && isInside(paint.order - 1, node.order - 1)));
      const record = { parent, tag, box: inImage(box), hidden, unseen: node.unseen || covered || undefined };
      if (hidden || record.unseen) return record;
      if (node.style) {
        const key = JSON.stringify(node.style);
        if (!styles.has(key)) styles.set(key, styles.size);
        record.style = styles.get(key);
      }
      if (!holds(node.clip, box)) record.clip = inImage(node.clip);
      if (lines?.length > 1) record.lines = lines.map(inImage);
      return Object.assign(record, { text, noun: node.noun });
    });
    return `{"format": 1, "image": "${image}", "scale": ${scale},\n"styles": [\n${[...styles.keys()].join(",\n")}\n],\n` +
      `"nodes": [\n${records.map((record) => JSON.stringify(record)).join(",\n")}\n]}\n`;
  };
  const isInside = (inner, outer) => inner === outer || (inner > outer && isInside(nodes[inner].parent, outer));

  return { stop, read: (image, masks) => list(image, masks) };
}
