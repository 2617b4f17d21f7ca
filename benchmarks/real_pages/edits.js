// Scripted edits to any page. `attempt` makes one, and reports what it did from the browser's own layout.
(() => {
  let state = 1, undoing = [];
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
    for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value, "important");
    return [element];
  };
  const rewrite = (node, text) => {
    const was = node.data;
    undoing.push(() => (node.data = was));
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

  let original;
  window.prepare = (tallest) => {
    for (const element of all("*", (e) => boxOf(e)[1] > tallest)) element.remove();
    const still = document.createElement("style");
    still.textContent = "* { transition: none !important; animation: none !important; overflow-anchor: none }";
    document.head.append(still);
    original = layout();
  };
  window.undo = () => {
    while (undoing.length) undoing.pop()();
  };
  window.attempt = ([names, seed, reflows]) => {
    state = seed;
    random(), random();
    const edited = [];
    try {
      for (const name of names) edited.push([name, EDITS[name]()]);
    } catch {
      return null; // The page has no element that suits this edit.
    }
    const now = layout(), moves = [];
    for (const [key, places] of original) {
      places.forEach((was, index) => {
        const box = now.get(key)?.[index];
        if (box && box[2] > box[0] && (box[0] !== was[0] || box[1] !== was[1])) moves.push([was, box]);
      });
    }
    const causes = edited.map(([edit, elements]) => ({
      edit,
      before: elements.flatMap((element) => original.get(element) ?? []),
      after: elements.filter((element) => width(element)).map(boxOf),
    }));
    const pushed = moves.filter(([was, box]) => Math.abs(box[1] - was[1]) >= 2).length;
    if (reflows ? pushed < 20 : pushed && names[0] !== "position") return null;
    // A second edit has to lie well below the first, among what that pushed.
    if (causes[1] && causes[1].after[0][1] < causes[0].after[0][3] + 60) return null;
    // Playwright is slow to pass thousands of small arrays.
    return JSON.stringify({ causes, moves });
  };
})();
