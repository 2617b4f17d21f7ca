// Scripted edits to any page. `attempt` makes one, and `undo` reports what it did, with the help of truth.js.
(() => {
  let state = 1, undoing = [], properties = [], rewrites = [];
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const pick = (items) => items[Math.floor(random() * items.length)];
  const css = (element) => getComputedStyle(element);
  const boxOf = (thing) => {
    const box = thing.getBoundingClientRect();
    return [box.left, box.top, box.right, box.bottom];
  };
  const width = (element) => element.getBoundingClientRect().width;
  const height = (element) => element.getBoundingClientRect().height;
  const shown = (element) =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    width(element) > 8 && height(element) > 8 && boxOf(element)[0] >= 0 && boxOf(element)[2] <= innerWidth;
  const all = (selector, test = () => true) =>
    [...document.body.querySelectorAll(selector)].filter((element) => shown(element) && test(element));
  const textNodes = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), nodes = [];
    while (walker.nextNode()) if (walker.currentNode.data.trim()) nodes.push(walker.currentNode);
    return nodes;
  };
  const lineCount = (element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return Math.round(range.getBoundingClientRect().height / (1.35 * parseFloat(css(element).fontSize)));
  };
  const ground = (element) => {
    const colour = element ? css(element).backgroundColor : "rgb(255, 255, 255)";
    return colour.startsWith("rgba") ? ground(element.parentElement) : colour;
  };
  const labels = (selector = "*") =>
    all(selector, (e) => !e.children.length && /[a-z]{4}/i.test(e.textContent) && lineCount(e) <= 1);
  const panels = () =>
    all("*", (e) => height(e) > 20 && width(e) > 40 && height(e) < 600 && width(e) < innerWidth - 40 &&
      !css(e).display.match(/^inline$|table-/) && ground(e) !== ground(e.parentElement));
  const boxes = () => (panels().length ? panels() : all("p, pre"));
  const blocks = (selector) =>
    all(selector, (e) => e.textContent.trim().length > 3 && height(e) < 320 && css(e).display !== "inline");

  const WORDS = "orders ship from the north depot within three working days unless stock runs short".split(" ");
  const words = (count) => Array.from({ length: count }, () => pick(WORDS)).join(" ");
  const restyle = (element, style) => {
    const was = element.style.cssText;
    undoing.push(() => (element.style.cssText = was));
    properties.push(...Object.keys(style));
    for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value, "important");
    return [element];
  };
  const rewrite = (node, text) => {
    const was = node.data;
    undoing.push(() => (node.data = was));
    rewrites.push([node, was, text]);
    node.data = text;
    return [node.parentElement];
  };
  const add = (element, place) => {
    place.before(element);
    undoing.push(() => element.remove());
    return [element];
  };
  const swapWord = (element) =>
    rewrite(element.firstChild, element.firstChild.data.replace(/[a-z]{4,}/i, pick(["north", "depot", "stock"])));
  const copyOf = (element) => {
    const copy = element.cloneNode(true);
    for (const node of textNodes(copy)) node.data = node.data.replace(/[a-z]{3,}/gi, (word) =>
      pick(WORDS).repeat(4).slice(0, word.length - 1));
    return add(copy, element);
  };
  const takeOut = (element) => {
    const { parentNode, nextSibling } = element;
    undoing.push(() => parentNode.insertBefore(element, nextSibling));
    element.remove();
    return [element];
  };
  const create = (tag, style, html = "") => {
    const element = document.createElement(tag);
    element.style.cssText = style;
    element.innerHTML = html;
    return element;
  };
  const addLast = (element) => {
    document.body.append(element);
    undoing.push(() => element.remove());
    return element;
  };
  const addBackdrop = () => addLast(create("div",
    `position: fixed; inset: 0; z-index: 9999; background: rgba(${pick(["0, 0, 0", "15, 23, 42"])}, ${pick([0.3, 0.5])})`));

  const tables = () => all("table", (table) =>
    table.rows.length >= 3 && table.rows[0].cells.length >= 2 && !table.querySelector("table") &&
    [...table.rows].every((row) => row.cells.length === table.rows[0].cells.length));
  const columnOf = (table) => {
    const index = Math.floor(random() * (table.rows[0].cells.length - 1));
    return [...table.rows].map((row) => row.cells[index]);
  };
  // Three or more children of one parent that have the same tag and different words.
  const siblings = (test) => all("*").map((parent) => [...parent.children].filter(shown)).filter((items) =>
    items.length >= 3 && items.every((item) => item.tagName === items[0].tagName && test(item)) &&
    new Set(items.map((item) => item.textContent.trim())).size > 2);
  const sideBySide = (least) => siblings((e) => height(e) >= least && height(e) < 700 && !e.matches("td, th"))
    .filter(([first, second]) => Math.abs(boxOf(first)[1] - boxOf(second)[1]) < 2);
  const cards = () => pick(sideBySide(60)) ?? pick(sideBySide(16));

  // What some edits act on. It is the page's own if there is one, and may otherwise be added beforehand.
  const addToText = (element) => add(element, pick(blocks("p").filter((e) => width(e) > 300).slice(0, 5)))[0];
  const someTable = (mayAdd) => {
    if (tables().length || !mayAdd) return pick(tables());
    const row = (tag, texts) => `<tr>${texts.map((text) =>
      `<${tag} style="padding: 8px; text-align: left; border-bottom: 1px solid #8886">${text}</${tag}>`).join("")}</tr>`;
    const order = () => [words(2), words(1), Math.floor(random() * 900), `$${(random() * 90).toFixed(2)}`];
    return addToText(create("table", `border-collapse: collapse; margin: 16px 0; width: ${pick(["auto", "100%"])}`,
      row("th", ["Order", "Depot", "Units", "Price"]) + Array.from({ length: 6 }, () => row("td", order())).join("")));
  };
  const STAGES = {
    column_width: someTable,
    add_column: someTable,
    remove_column: someTable,
    striped_row(mayAdd) {
      const table = someTable(mayAdd);
      table.toggleAttribute("data-striped");
      undoing.push(() => table.toggleAttribute("data-striped"));
      addLast(create("style", "", "[data-striped] tr:nth-child(even) > td { background-color: #80808024 !important }"));
      return table;
    },
    padding: (mayAdd) => pick(all("button, .btn, .button, [type=submit]", (e) => (e.textContent || e.value).trim())) ??
      (mayAdd && addToText(create("button",
        "padding: 6px 12px; border: 0; border-radius: 4px; font: inherit; color: #fff; background: #2563eb", words(2)))),
    darker_overlay: addBackdrop,
  };

  const EDITS = {
    insert: () => copyOf(pick(blocks(pick(["p", "li", "tr", "h2, h3, h4"])))),
    banner() {
      const banner = document.createElement("div");
      banner.textContent = words(7);
      banner.style.cssText = `padding: ${pick([8, 12.5, 16])}px; margin-bottom: 12px; color: #664d03; background: #fff3cd`;
      return add(banner, pick(blocks("h1, h2, h3").slice(0, 3)));
    },
    remove: () => restyle(pick(blocks(pick(["p", "li", "tr", "h2, h3, h4"]))), { display: "none" }),
    spacing() {
      const element = pick(blocks("p, h1, h2, h3, h4, ul, pre")), side = pick(["top", "bottom"]);
      const name = `${pick(["margin", "padding"])}-${side}`;
      return restyle(element, { [name]: `${parseFloat(css(element).getPropertyValue(name)) + pick([6, 12, 24.5, 40])}px` });
    },
    line_height: () => restyle(pick(all("p", (e) => lineCount(e) >= 3)), { "line-height": pick(["1.9", "2.1"]) }),
    font_size() {
      const element = pick(labels("h1, h2, h3, h4, h5, h6, p, dt"));
      return restyle(element, { "font-size": `${parseFloat(css(element).fontSize) * pick([0.8, 1.2, 1.35])}px` });
    },
    longer_text() {
      const element = pick(blocks("p")), node = textNodes(element).pop();
      rewrite(node, `${node.data} ${words(22)}`);
      return [element];
    },
    text: () => swapWord(pick(labels())),
    color: () => restyle(pick(labels()), { color: pick(["#c2410c", "#15803d", "#7e22ce"]) }),
    link_color() {
      const { color } = css(pick(labels("a")));
      return all("a", (e) => css(e).color === color).flatMap((e) => restyle(e, { color: "#be185d" }));
    },
    fill: () => restyle(pick(boxes()), { "background-color": pick(["#86b7a0", "#d9a5c0"]) }),
    opacity: () => restyle(pick([...labels(), ...panels()]), { opacity: pick(["0.5", "0.7"]) }),
    position: () => restyle(pick([...labels(), ...panels()].filter((e) => css(e).position === "static")),
      { position: "relative", [pick(["left", "top"])]: `${pick([-3, 2, 4])}px` }),
    rounded() {
      const { className, tagName } = pick(panels());
      return panels().filter((e) => e.className === className && e.tagName === tagName)
        .flatMap((e) => restyle(e, { "border-radius": parseFloat(css(e).borderRadius) > 8 ? "0" : "14px" }));
    },
    shadow() {
      const element = pick(boxes());
      return restyle(element, { "box-shadow": css(element).boxShadow === "none" ? "0 3px 12px #0005" : "none" });
    },
    border: () => restyle(pick(boxes()), { outline: `${pick([1, 2])}px solid #b91c1c`, "outline-offset": "-1px" }),
    hide: () => restyle(pick([...labels(), ...all("img, button")]), { visibility: "hidden" }),
    font_weight() {
      const element = pick(labels("h1, h2, h3, h4, h5, h6, p, li, a, td"));
      return restyle(element, { "font-weight": css(element).fontWeight > 500 ? "400" : "700" });
    },
    letter_spacing: () => restyle(pick(labels("h1, h2, h3, h4, h5, h6, p, li, td")), { "letter-spacing": "1.5px" }),
    column_width(table) {
      const cells = columnOf(table), was = width(cells[0]);
      restyle(cells[0], { width: `${parseFloat(css(cells[0]).width) + pick([24, 40, 80])}px` });
      return width(cells[0]) >= was + 8 ? cells : [];
    },
    add_column: (table) => columnOf(table).flatMap(copyOf),
    remove_column: (table) => columnOf(table).flatMap(takeOut),
    add_card: () => copyOf(pick(cards().filter((e) => /[a-z]{3}/i.test(e.textContent)))),
    remove_card: () => takeOut(pick(cards().slice(0, -1))),
    striped_row: (table) => copyOf(pick([...table.tBodies[0].rows].slice(1, 12))),
    reorder() {
      const stacked = (tag) => () => pick(siblings((e) => e.matches(tag) && height(e) < 320 && !e.querySelector("th")));
      const items = pick([stacked("tr"), stacked("li"), cards])();
      const start = Math.floor(random() * (items.length - 1)), run = items.slice(start, start + pick([2, 2, 3, 4]));
      add(takeOut(run.at(-1))[0], run[0]);
      return run;
    },
    padding(button) {
      const more = pick([4, 8, 12]), sides = pick([["top", "bottom"], ["left", "right"], ["top", "right", "bottom", "left"]]);
      const was = width(button) + height(button);
      restyle(button, Object.fromEntries(sides.map((side) =>
        [`padding-${side}`, `${parseFloat(css(button).getPropertyValue(`padding-${side}`)) + more}px`])));
      return width(button) + height(button) > was ? [button] : [];
    },
    backdrop: () => [addBackdrop()],
    modal: () => [addLast(create("div",
      "position: fixed; z-index: 10000; top: 25%; left: calc(50% - 220px); width: 400px; padding: 20px; " +
      "border-radius: 8px; color: #222; background: #fff", `<h3>${words(3)}</h3><p>${words(18)}</p><button>Close</button>`))],
    darker_overlay: (backdrop) =>
      restyle(backdrop, { "background-color": css(backdrop).backgroundColor.replace(/[\d.]+\)/, `${pick([0.6, 0.75])})`) }),
    scrollbar: () => restyle(document.documentElement, { "overflow-y": "scroll" }),
  };

  // The box of every element and every word, by a key that outlasts an edit.
  const layout = () => {
    const found = new Map(all("*").map((element) => [element, [boxOf(element)]])), range = document.createRange();
    for (const node of textNodes(document.body)) {
      found.set(node, [...node.data.matchAll(/\S+/g)].map((word) => {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return boxOf(range);
      }));
    }
    return found;
  };
  const pushedSince = (before) => {
    const now = layout();
    return [...before].flatMap(([key, places]) => places.filter((was, index) => {
      const box = now.get(key)?.[index];
      return box && box[2] > box[0] && Math.abs(box[1] - was[1]) >= 2;
    })).length;
  };

  // Light grounds turn dark and dark text turns light, as in a site's own dark theme.
  const darken = () => {
    const flipped = (colour, ifLight) => {
      const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g).map(Number), channels = [red, green, blue];
      const lightness = (Math.max(...channels) + Math.min(...channels)) / 2;
      if (!colour.startsWith("rgb") || !alpha || lightness > 150 !== ifLight) return colour;
      return `rgba(${channels.map((value) => value - lightness + Math.max(240 - 0.85 * lightness, ifLight ? 0 : 170))}, ${alpha})`;
    };
    const colours = [document.documentElement, document.body, ...document.body.querySelectorAll("*")].map((e) => [e, {
      color: e.parentElement && css(e).color === css(e.parentElement).color ? "inherit" : flipped(css(e).color, false),
      "background-color": flipped(css(e).backgroundColor, true),
      ...Object.fromEntries(["top", "right", "bottom", "left"].filter((side) => parseFloat(css(e)[`border-${side}-width`]))
        .map((side) => [`border-${side}-color`, flipped(css(e)[`border-${side}-color`], true)])),
    }]);
    for (const [element, style] of colours) restyle(element, style);
    restyle(document.documentElement, { "color-scheme": "dark" });
  };

  let original, originalSurvey, pending;
  window.prepare = ({ tallest, dark, fullPage }) => {
    const still = document.createElement("style");
    still.textContent = `* { transition: none !important; animation: none !important; overflow-anchor: none;
      content-visibility: visible !important }`;
    document.head.append(still);
    for (const element of all("*", (e) => boxOf(e)[1] > tallest)) element.remove();
    if (dark) darken();
    if (!fullPage) restyle(document.documentElement, { overflow: "hidden" });
    undoing = [];
    original = layout();
    originalSurvey = survey();
  };
  const undoTo = (length) => {
    while (undoing.length > length) undoing.pop()();
  };
  window.restore = () => undoTo(0);

  // Whether the edits were made. `reflows` says if they have to push other content, or is null for either.
  window.attempt = ({ names, seed, reflows, mayAdd }) => {
    state = seed;
    random(), random();
    try {
      const subject = STAGES[names[0]]?.(mayAdd), staged = undoing.length;
      const edits = names.map((edit) => {
        (properties = []), (rewrites = []);
        return { edit, elements: EDITS[edit](subject), properties, rewrites };
      });
      pending = { edits, staged };
    } catch {
      return false; // The page has no element that suits this edit.
    }
    const [first, second] = pending.edits.map(({ elements }) => elements);
    if (!first.length || (second && [...first, ...second].some(isClipped))) return false;
    if (reflows === null) return !second || names[1] === "modal" || areApart(first, second);
    const pushed = pushedSince(original);
    if (reflows ? pushed < 20 : pushed && names[0] !== "position") return false;
    // A second edit has to lie well below the first, among what that pushed.
    return !second || boxOf(second[0])[1] >= boxOf(first[0])[3] + 60;
  };
  // Of two edits, one could be out of sight in a scrolling menu, and the screenshots would still differ.
  const isClipped = (element) => {
    const [left, top, right, bottom] = boxOf(element), x = (left + right) / 2, y = (top + bottom) / 2;
    return width(element) && [...document.body.querySelectorAll("*")]
      .filter((e) => e.contains(element) && css(e).overflow !== "visible").map(boxOf)
      .some((box) => x < box[0] || x > box[2] || y < box[1] || y > box[3]);
  };
  const areApart = (...edited) => {
    const [ours, theirs] = edited.map((elements) =>
      elements.flatMap((e) => [...(original.get(e) ?? []), ...(width(e) ? [boxOf(e)] : [])]));
    return ours.every((a) => theirs.every((b) => Math.max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3]) >= 80));
  };

  // Takes the edits back, but not what was added for them. Playwright is slow to pass anything but a string.
  window.undo = () => {
    const { edits, staged } = pending, after = survey();
    const scrollbar = [document.documentElement.clientWidth, 0, innerWidth, innerHeight];
    const boxesNow = edits.map(({ elements }) => elements.filter(width).map(boxOf));
    undoTo(staged);
    const before = staged ? survey() : originalSurvey;
    const causes = edits.map(({ edit, elements, properties, rewrites }, index) => ({
      edit,
      before: edit === "scrollbar" ? [] : elements.map((e) => before.elements.get(e)?.box).filter(Boolean),
      after: (edit === "scrollbar" ? [scrollbar] : boxesNow[index]).map((box) => box.map((x) => x * devicePixelRatio)),
      properties: [...new Set(properties)],
      text: rewrites[0]?.slice(1) ?? null,
    }));
    const rewritten = edits.flatMap(({ rewrites }) => rewrites.map(([node]) => node));
    return JSON.stringify({ causes, staged: staged > 0, ...compareSurveys(before, after, rewritten) });
  };
})();
