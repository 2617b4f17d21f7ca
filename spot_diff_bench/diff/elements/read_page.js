function watchPage(options) {
  // This runs in the page, just before the screenshot. Its `read` then lists what the screenshot shows.
  const names = (text) => text.trim().split(/\s+/);
  // Reading properties is most of the cost, so each group is read only where it can matter.
  const GROUPS = Object.fromEntries(
    Object.entries({
      always: "opacity filter color letter-spacing text-transform text-decoration-line text-shadow",
      font: "font-family font-size font-weight font-style line-height",
      block: "overflow float text-align white-space min-width max-width min-height",
      inline: "vertical-align",
      container: "gap justify-content align-items flex-direction flex-wrap",
      item: "order flex-grow align-self z-index",
      positioned: "z-index backdrop-filter",
      border: "border-style border-color",
      outline: "outline outline-offset",
      pictured: "background-size background-position",
      corners: "border-radius",
      "list-item": "list-style-type",
      table: "border-collapse border-spacing",
      svg: "fill stroke",
      img: "object-fit",
      spacing: "margin padding",
      sizing: "width height",
      transformed: "transform",
      offsets: "top right bottom left",
      grid: "grid-template-columns",
    }).map(([group, list]) => [group, names(list)]),
  );
  // getComputedStyle gives these as laid out, so that `auto` would seem to change whenever a neighbour does.
  const AS_SPECIFIED = new Set(names("spacing sizing transformed offsets grid"));
  const LEADING = names("display position background-color background-image border-width box-shadow");
  const PICTURES = new Set(
    names("img svg canvas video audio embed object iframe frame input select textarea progress meter"),
  );
  const NOUNS =
    /(?:^|[\s_-])(card|badge|alert|banner|modal|overlay|backdrop|toast|tooltip|sidebar|avatar|icon)(?:\s|$)/;
  const EVERYWHERE = [-1e9, -1e9, 1e9, 1e9];
  const IN_FLOW = -0.5; // Paints above a negative z-index, and below all that is positioned.
  const ROW = 64;
  const { TEXT_NODE, ELEMENT_NODE } = Node;

  const rootsOf = (root) => [
    root,
    ...[...root.querySelectorAll("*")].flatMap((element) => {
      const inner = element.shadowRoot ?? element.contentDocument;
      return inner ? rootsOf(inner) : [];
    }),
  ];
  const roots = rootsOf(document);

  // What changes between now and `read` may differ from the screenshot, so nothing is recorded of it.
  const restless = new Set(),
    scrolled = [scrollX, scrollY].join();
  const noteAnimations = () => {
    for (const animation of roots.flatMap((root) => root.getAnimations())) {
      if (animation.playState === "running") restless.add(animation.effect?.target);
    }
  };
  const noteMutations = (records) => {
    for (const { type, target, attributeName, addedNodes, removedNodes } of records) {
      const byPlaywright =
        type === "childList"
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
  const around = (boxes) =>
    boxes.reduce((a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])]);

  const colours = new Map(),
    palette = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const rgba = (colour) => {
    if (!colours.has(colour)) {
      palette.clearRect(0, 0, 1, 1);
      palette.fillStyle = colour;
      palette.fillRect(0, 0, 1, 1);
      colours.set(colour, palette.getImageData(0, 0, 1, 1).data);
    }
    return colours.get(colour);
  };

  // A tree of maps, with a level for each value, is quicker than one long key.
  const knownStyles = new Map(),
    fonts = new Map();
  const styleOf = (css, element, tag, display, parentDisplay) => {
    const values = [display, css.position, css.backgroundColor, css.backgroundImage, css.borderWidth, css.boxShadow];
    const [, position, fill, image, border, shadow] = values,
      groups = ["always", "font", "spacing"];
    if (display !== "inline" || PICTURES.has(tag))
      groups.push("block", "sizing", ...(css.transform === "none" ? [] : ["transformed"]));
    if (/^inline|cell/.test(display)) groups.push("inline");
    if (/flex|grid/.test(display)) groups.push("container");
    if (/grid/.test(display)) groups.push("grid");
    if (/flex|grid/.test(parentDisplay)) groups.push("item");
    if (display === "list-item") groups.push(display);
    if (/^(table|svg|img)$/.test(tag)) groups.push(tag);
    if (position !== "static") groups.push("positioned", "offsets");
    if (border !== "0px") groups.push("border");
    if (image !== "none") groups.push("pictured");
    if (css.outlineStyle !== "none") groups.push("outline");
    if (rgba(fill)[3] || border !== "0px" || image !== "none" || shadow !== "none" || PICTURES.has(tag))
      groups.push("corners");

    const specified = element?.computedStyleMap?.();
    for (const group of groups) {
      // One read stands for five, unless the shorthand cannot express the font.
      const font = group === "font" && css.font;
      if (fonts.has(font)) {
        values.push(...fonts.get(font));
        continue;
      }
      for (const name of GROUPS[group]) {
        values.push(AS_SPECIFIED.has(group) ? specified?.get(name)?.toString() : css.getPropertyValue(name));
      }
      if (font) fonts.set(font, values.slice(-GROUPS.font.length));
    }
    let known = knownStyles;
    for (const key of [groups.join(), ...values]) known = known.get(key) ?? known.set(key, new Map()).get(key);
    if (!known.style) {
      const style = { outline: "none", transform: "none" };
      [...LEADING, ...groups.flatMap((group) => GROUPS[group])].forEach((name, index) => {
        if (values[index]) style[name] = values[index].includes("url(") ? "image" : values[index];
      });
      known.style = style;
    }
    return known.style;
  };

  const nodes = [],
    texts = [],
    extras = [],
    styles = new Map(),
    rows = new Map();
  let shot,
    masks,
    pseudoHosts,
    inWord = false;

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
  const paintsAt = (box) =>
    (rows.get(Math.floor((box[1] + box[3]) / 2 / ROW)) ?? []).filter((paint) => meets(paint.box, box));

  const isLegible = ([x1, y1, x2, y2], text) => {
    // A line's box is taller than its letters, and may well reach into a neighbour.
    const core = [x1 + 1, y1 + (y2 - y1) / 3, x2 - 1, y2 - (y2 - y1) / 3];
    if (y2 - y1 < 4 || !holds(text.clip, core)) return false;
    let ground,
      through = (text.ink[3] / 255) * text.opacity;
    for (const paint of paintsAt(core)) {
      if (isAbove(paint, text)) through *= 1 - paint.alpha;
      else if (paint.alpha > 0.1 && (!ground || isAbove(paint, ground))) ground = paint;
    }
    const contrast = ground?.colour ? Math.max(...[0, 1, 2].map((n) => Math.abs(ground.colour[n] - text.ink[n]))) : 255;
    return contrast * through >= 10;
  };

  // The words that can be read, with "…" for each stretch that cannot.
  const legibleWords = (text) => {
    const { parts, range, origin, lines, value } = text;
    if (lines.every((line) => isLegible(line, text))) return value;
    if (!parts || !lines.some((line) => meets(line, text.clip))) return "…";
    return parts
      .map((part) =>
        part.data.replace(/\S+/g, (word, start) => {
          range.setStart(part, start);
          range.setEnd(part, start + word.length);
          const boxes = [...range.getClientRects()].map((rect) => boxOf(rect, origin));
          return boxes.length && boxes.every((box) => isLegible(box, text)) ? word : "…";
        }),
      )
      .join("")
      .replace(/…(\s*…)+/g, "…");
  };

  const addText = (value, lines, css, at, parts) => {
    const node = { parent: at.parent, tag: "#text", box: around(lines), lines, clip: at.clip };
    if (parts && inWord && /^\S/.test(value)) node.joined = true;
    nodes.push(node);
    const veiled = at.veiled || css.webkitTextSecurity !== "none";
    if (veiled || !meets(node.box, at.clip)) return void (node.unseen = true);
    // Text whose fill is transparent may be filled by its background.
    const ink = css.webkitTextFillColor,
      filled = !rgba(ink)[3] && css.backgroundClip === "text";
    const { clip, opacity, layer, range, origin } = at;
    texts.push({
      node,
      value,
      lines,
      parts,
      clip,
      opacity,
      layer,
      range,
      origin,
      order: nodes.length,
      ink: rgba(filled ? "gray" : ink),
    });
  };

  // What a node shows that has no box to ask for. It is kept only if it could be read anywhere in the boxes.
  const addExtra = (node, name, value, boxes, css, at) => {
    const ink = rgba(name === "checked" ? "gray" : css.webkitTextFillColor),
      fill = rgba(node.style["background-color"]),
      size = parseFloat(css.fontSize);
    const blends = fill[3] && [0, 1, 2].every((n) => Math.abs(fill[n] - ink[n]) < 10);
    const displaced = /-/.test(css.margin + css.textIndent) || /\d/.test(css.verticalAlign);
    const veiled = at.veiled || css.webkitTextSecurity !== "none" || css.visibility !== "visible";
    if (veiled || blends || displaced || size < 4) return;
    const lines = boxes.flatMap(([x1, y1, x2, y2]) => {
      const count = Math.max(1, Math.round((y2 - y1) / size)),
        step = (y2 - y1) / count;
      return Array.from({ length: count }, (_, n) => [x1, y1 + n * step, x2, y1 + (n + 1) * step]);
    });
    const { clip, layer } = at;
    extras.push({ node, name, value, lines, clip, layer, ink, opacity: at.opacity * css.opacity, order: nodes.length });
  };

  const fits = (element) =>
    element.scrollWidth <= element.clientWidth + 1 && element.scrollHeight <= element.clientHeight + 1;

  const fieldText = (field, tag) => {
    if (tag === "select") return field.multiple || field.size > 1 ? null : field.selectedOptions[0]?.label;
    const plain =
      tag === "textarea" ||
      (tag === "input" && /^(text|search|email|tel|url|number|button|submit|reset)$/.test(field.type));
    if (!plain || /password|one-time-code|cc-/.test(field.autocomplete)) return null;
    return fits(field) ? field.value : null;
  };

  const addState = (field, node, css, at) => {
    if (/^(checkbox|radio)$/.test(field.type)) {
      const state = field.checked ? "checked" : "unchecked";
      node.noun = field.type === "radio" ? "radio button" : "checkbox";
      addExtra(node, "checked", field.matches("[type=checkbox]:indeterminate") ? "mixed" : state, [node.box], css, at);
    } else if (field.placeholder && field.matches(":placeholder-shown")) {
      const hint = at.view.getComputedStyle(field, "::placeholder"),
        words = field.placeholder;
      palette.font = `${hint.fontStyle} ${hint.fontWeight} ${hint.fontSize} ${hint.fontFamily}`;
      const spaces = [css.paddingLeft, css.paddingRight, hint.textIndent].map(parseFloat),
        width = palette.measureText(words).width + words.length * (parseFloat(hint.letterSpacing) || 0);
      if (!words.includes("\n") && spaces.reduce((a, b) => a + b, width) <= field.clientWidth)
        addExtra(node, "placeholder", words, [node.box], hint, at);
    }
  };

  const visitChildren = (element, css, at) => {
    const assigned = element.assignedNodes?.() ?? [];
    let children = assigned,
      run = [];
    // Stepping from sibling to sibling is several times quicker than `childNodes`.
    let child = assigned.length ? null : (element.shadowRoot ?? element).firstChild;
    for (; child; child = child.nextSibling) children.push(child);
    if (element.localName === "details" && !element.open) children = element.querySelectorAll(":scope > summary");
    // Frameworks split one sentence over several text nodes.
    const endRun = () => {
      const value = run.map((part) => part.data).join("");
      if (/\S/.test(value) && at.visible) {
        const lines = [];
        for (const part of run) {
          at.range.selectNodeContents(part);
          // An index is quicker than the list's iterator.
          for (let rects = at.range.getClientRects(), n = 0; n < rects.length; n++) {
            const rect = rects[n],
              box = boxOf(rect, at.origin),
              last = lines.at(-1);
            if (last?.[1] === box[1]) lines[lines.length - 1] = around([last, box]);
            else if (rect.width) lines.push(box);
          }
        }
        if (lines.length) addText(value, lines, css, at, run);
      }
      inWord = /\S$/.test(value);
      run = [];
    };
    for (const child of children) {
      if (child.nodeType === TEXT_NODE) run.push(child);
      else if (child.nodeType === ELEMENT_NODE) (run.length && endRun(), visit(child, at));
    }
    if (run.length) endRun();
  };

  // Adds the node, and returns the surroundings of its children.
  const enter = (node, css, style, outer, onTop) => {
    const { position } = style,
      order = nodes.push(node);
    const { view, origin, range, clip, stack, layer, absolute, fixed, veiled } = outer;
    const at = {
      view,
      origin,
      range,
      clip,
      stack,
      layer,
      absolute,
      fixed,
      veiled,
      parent: order - 1,
      display: style.display,
      opacity: outer.opacity * style.opacity,
      overflow: style.overflow ?? "visible",
      visible: css.visibility === "visible",
    };
    if (position === "absolute") at.clip = outer.absolute.clip;
    if (position === "fixed") at.clip = outer.fixed.clip;
    if (onTop) at.clip = shot;
    const transformed = style.transform !== "none",
      z = parseInt(style["z-index"]);
    const stacks = onTop || transformed || !isNaN(z) || style.opacity < 1 || /fixed|sticky/.test(position);
    if (stacks || position !== "static") {
      const level = onTop ? [1e10, order] : [...outer.stack, z || 0, order];
      at.layer = [...level, IN_FLOW];
      if (stacks) at.stack = level;
    }
    // Under these, boxes do not tell which words can be read.
    at.veiled ||=
      css.clipPath !== "none" ||
      css.maskImage !== "none" ||
      /blur|opacity|image/.test(style.filter) ||
      (/absolute|fixed/.test(position) && css.clip !== "auto") ||
      (transformed && /matrix3d|rotate[XY3]/.test(style.transform));

    node.clip = at.clip;
    if (!at.visible || !at.opacity) node.hidden = true;
    else if (!meets(node.box, at.clip) && !holds(at.clip, node.box)) node.unseen = true;
    else {
      const fill = rgba(style["background-color"]),
        blurs = (style["backdrop-filter"] ?? "none") !== "none";
      const pictured =
        PICTURES.has(node.tag) || (style["background-image"] !== "none" && css.backgroundClip !== "text");
      Object.assign(node, { style, layer: at.layer, order });
      if (!node.boxless && (fill[3] || pictured || blurs)) {
        // The page's own background fills the window, whatever the size of its box.
        const whole = node.tag === "html" || node.tag === "body";
        addPaint({
          box: overlap(whole ? EVERYWHERE : node.box, at.clip),
          layer: whole ? [...outer.stack, -1e10] : at.layer,
          order,
          alpha: at.opacity * (pictured || blurs ? 1 : fill[3] / 255),
          colour: !pictured && fill[3] === 255 && fill,
          solid: fill[3] === 255 && at.opacity === 1,
        });
      }
    }
    const ofWindow = node.tag === "html" || (node.tag === "body" && outer.overflow === "visible");
    const clips = at.overflow !== "visible" || (style.overflow && /paint|strict|content/.test(css.contain));
    if (clips && !ofWindow) at.clip = overlap(at.clip, node.box);
    if (transformed || position !== "static") at.absolute = { clip: at.clip, box: node.box };
    if (transformed) at.fixed = at.absolute;
    return at;
  };

  // Asking each element for its pseudo-elements is slow. Null if the style sheets do not tell which have any.
  const findPseudoHosts = () => {
    const selectorsOf = (rules) =>
      [...rules].flatMap((rule) => [
        ...(rule.style?.content ? [rule.selectorText.replace(/::(before|after)/g, ":where(*)")] : []),
        ...selectorsOf((rule.styleSheet ?? rule).cssRules ?? []),
      ]);
    try {
      return new Set(
        roots.flatMap((root) => {
          const selectors = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) =>
            selectorsOf(sheet.cssRules),
          );
          if (/&|:host|:scope|::part|::slotted/.test(selectors))
            throw new Error("A selector reaches outside its own rule.");
          return [...root.querySelectorAll(["q", ...selectors].join())];
        }),
      );
    } catch {
      return null; // A sheet of another origin cannot be read, either.
    }
  };

  const visitPseudo = (element, tag, box, at) => {
    if (tag !== "::backdrop" && pseudoHosts?.has(element) === false) return;
    const css = at.view.getComputedStyle(element, tag);
    if ((tag !== "::backdrop" && /^(none|normal)$/.test(css.content)) || css.display === "none") return;
    const content = /^(""|normal|none)$/.test(css.content) ? "none" : "text";
    const style = { ...styleOf(css, null, tag, css.display, at.display), content };
    const placed = /absolute|fixed/.test(style.position);
    if (placed) {
      const [x, y] = at[style.position].box,
        [left, top, width, height] = [css.left, css.top, css.width, css.height].map(parseFloat);
      if (!isNaN(left + top + width + height)) box = [x + left, y + top, x + left + width, y + top + height];
    }
    const node = { parent: at.parent, tag, box, boxless: !placed },
      inner = enter(node, css, style, at, tag === "::backdrop");
    // One plain string, which is known to lie within its element only while it stays in the flow.
    const string = /^"((?:[^"\\]|\\.)+)"(?: \/ .*)?$/.exec(css.content)?.[1];
    if (!node.style || !string?.trim() || style.position !== "static" || inner.overflow !== "visible") return;
    if (![css.transform, css.translate, css.scale, css.contain, css.float].every((value) => value === "none")) return;
    if (css.contentVisibility === "hidden" || (at.display !== "inline" && !fits(element))) return;
    const boxes = [...element.getClientRects()].map((rect) => boxOf(rect, at.origin));
    addExtra(node, "text", string.replace(/\\(?:[0-9a-f]+ |(.))/g, (_, letter) => letter ?? " "), boxes, css, inner);
  };

  const visit = (element, outer) => {
    const tag = element.localName,
      css = outer.view.getComputedStyle(element),
      display = css.display;
    if (tag === "br" || !/^(inline|contents|none)$/.test(display)) inWord = false;
    if (display === "none" || /^(script|style|noscript|br|wbr|x-pw-glass)$/.test(tag)) return;
    const unsure = restless.has(element) || restless.has(element.shadowRoot);
    if (display === "contents")
      return unsure
        ? (nodes[outer.parent].unread = true)
        : visitChildren(element, css, { ...outer, visible: css.visibility === "visible" });
    const box = boxOf(element.getBoundingClientRect(), outer.origin),
      node = { parent: outer.parent, tag, box };
    if (unsure || masks.some((mask) => holds(mask, box)))
      return void nodes.push({ ...node, unseen: true, unread: true });
    const style = styleOf(css, element, tag, display, outer.display);
    const onTop = /absolute|fixed/.test(style.position) && element.matches(":modal, :popover-open");
    if (onTop) visitPseudo(element, "::backdrop", box, outer);
    const at = enter(node, css, style, outer, onTop);
    if (!at.opacity) return void (node.unread = true);
    const skipped = css.contentVisibility;
    if (skipped === "hidden") return;
    if (skipped === "auto" && !meets(box, at.fixed.box)) at.veiled = true;
    const classes = element.getAttribute("class") ?? "";
    if (node.style) node.noun = /(^|\s)(btn|button)(\s|$)/.test(classes) ? "button" : NOUNS.exec(classes)?.[1];

    if (!PICTURES.has(tag)) {
      visitPseudo(element, "::before", box, at);
      visitChildren(element, css, at);
      visitPseudo(element, "::after", box, at);
      inWord &&= display === "inline";
    } else if (
      node.style &&
      element.contentDocument?.documentElement &&
      Math.abs(box[2] - box[0] - element.offsetWidth) < 1
    ) {
      const x = box[0] + element.clientLeft + parseFloat(css.paddingLeft),
        y = box[1] + element.clientTop + parseFloat(css.paddingTop);
      const view = element.contentWindow;
      visitWindow(view, [x, y], overlap(at.clip, [x, y, x + view.innerWidth, y + view.innerHeight]), at);
    } else {
      if (node.style && /^(input|textarea)$/.test(tag)) addState(element, node, css, at);
      const value = node.style && fieldText(element, tag);
      if (typeof value === "string") addText(value, [box], css, at);
      else node.unread = true;
    }
  };

  const visitWindow = (view, origin, clip, outer) => {
    const [x, y] = origin,
      frame = (left, top) => ({ clip, box: [left, top, left + view.innerWidth, top + view.innerHeight] });
    const stack = outer.layer ? [...outer.layer, nodes.length] : [],
      root = view.document.documentElement;
    const scheme = view.getComputedStyle(root).colorScheme;
    const dark =
      /dark/.test(scheme) && (!/light/.test(scheme) || view.matchMedia("(prefers-color-scheme: dark)").matches);
    addPaint({ box: clip, layer: [...stack, -2e10], order: 0, alpha: 1, colour: rgba(dark ? "#121212" : "white") });
    visit(root, {
      ...outer,
      view,
      origin,
      clip,
      stack,
      layer: [...stack, IN_FLOW],
      range: view.document.createRange(),
      absolute: frame(x - view.scrollX, y - view.scrollY),
      fixed: frame(x, y),
    });
  };

  const read = (image, maskRects) => {
    noteMutations(observer.takeRecords());
    noteAnimations();
    const { fullPage, clip } = options,
      root = document.documentElement,
      zoom = fullPage ? 1 : visualViewport.scale;
    const scale = zoom * (options.scale === "css" ? 1 : devicePixelRatio);
    const [x, y] = fullPage ? [-scrollX, -scrollY] : [visualViewport.offsetLeft, visualViewport.offsetTop];
    const extent = (name) => Math.max(root[name], document.body?.[name] ?? 0);
    shot = fullPage
      ? [x, y, x + extent("scrollWidth"), y + extent("scrollHeight")]
      : [x, y, x + innerWidth, y + innerHeight];
    if (clip)
      shot = overlap(shot, [x + clip.x, y + clip.y, x + clip.x + clip.width / zoom, y + clip.y + clip.height / zoom]);
    if (scrolled !== [scrollX, scrollY].join()) restless.add(root);

    masks = maskRects.map((mask) => [
      mask.x - 0.5,
      mask.y - 0.5,
      mask.x + mask.width + 0.5,
      mask.y + mask.height + 0.5,
    ]);
    for (const box of masks) addPaint({ box, layer: [2e10], order: 0, alpha: 1, solid: true });
    pseudoHosts = findPseudoHosts();
    visitWindow(window, [0, 0], shot, { parent: -1, opacity: 1 });
    for (const text of texts) {
      const words = legibleWords(text).replace(/\s+/g, " ").trim();
      if (words === "…" && text.value.trim() !== "…") text.node.unseen = true;
      else text.node.text = words.toWellFormed();
    }
    for (const extra of extras) {
      if (extra.lines.every((line) => isLegible(line, extra)))
        extra.node.extras = { [extra.name]: extra.value.toWellFormed() };
    }

    const inImage = (box) => box.map((edge, side) => Math.round((edge - shot[side % 2]) * scale * 64) / 64);
    const records = nodes.map((node) => {
      const { parent, tag, box, lines, text, hidden } = node,
        within = node.clip && overlap(box, node.clip);
      const covered =
        node.style &&
        paintsAt(within).some(
          (paint) =>
            paint.solid &&
            holds(paint.box, within) &&
            isAbove(paint, node) &&
            !(paint.order > node.order && isInside(paint.order - 1, node.order - 1)),
        );
      // The width of a text would give away its length.
      const place = tag === "#text" && node.unseen ? nodes[parent].box : box;
      const record = {
        parent,
        tag,
        box: inImage(place),
        hidden,
        unseen: node.unseen || covered || undefined,
        unread: node.unread,
      };
      if (hidden || record.unseen) return record;
      if (node.style) {
        if (!styles.has(node.style)) styles.set(node.style, styles.size);
        record.style = styles.get(node.style);
      }
      if (!holds(node.clip, box)) record.clip = inImage(node.clip);
      if (lines?.length > 1) record.lines = lines.map(inImage);
      return Object.assign(record, { text, joined: node.joined, noun: node.noun, extras: node.extras });
    });
    const inLines = (list) => list.map((each) => JSON.stringify(each)).join(",\n");
    return (
      `{"format": 1, "image": "${image}", "scale": ${scale},\n"styles": [\n${inLines([...styles.keys()])}\n],\n` +
      `"nodes": [\n${inLines(records)}\n]}\n`
    );
  };
  const isInside = (inner, outer) => inner === outer || (inner > outer && isInside(nodes[inner].parent, outer));

  return { read, stop };
}
