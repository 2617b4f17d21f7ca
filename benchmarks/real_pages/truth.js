// What the browser says of a page, before and after an edit. Boxes are in device pixels.
(() => {
  const SIDES = ["top", "right", "bottom", "left"];
  const SIZES = ["width", "height", "line-height", ...SIDES, ...SIDES.map((side) => `margin-${side}`)];
  // All that the edits set, and all that follows from that.
  const STYLES = [
    ...SIZES,
    ...SIDES.flatMap((side) => [`padding-${side}`, `border-${side}`]),
    ..."margin padding inset position display visibility opacity overflow overflow-x overflow-y".split(" "),
    ..."color fill stroke text-decoration-color background-color background-image box-shadow".split(" "),
    ..."outline outline-offset border-radius font-size font-weight letter-spacing".split(" "),
  ];
  const NAMES = ["alt", "aria-label", "title", "placeholder", "value", "name", "id", "class"];
  const scaled = (box) =>
    box.width || box.height ? [box.left, box.top, box.right, box.bottom].map((x) => x * devicePixelRatio) : null;
  const plain = (text) => text.replace(/\s+/g, " ").trim();

  const describe = (element) => {
    const used = getComputedStyle(element), computed = element.computedStyleMap();
    const seen = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return {
      box: seen ? scaled(element.getBoundingClientRect()) : null,
      text: plain(element.textContent),
      names: NAMES.map((name) => element.getAttribute(name) ?? "").join(" ").trim(),
      // What these show may stay in their middle, and has no box of its own.
      picture: used.backgroundImage !== "none" || element.matches("img, svg, input"),
      // A size has two true values, such as "auto" and "120px".
      styles: [...STYLES.map((name) => used.getPropertyValue(name)), ...SIZES.map((name) => `${computed.get(name)}`)],
    };
  };

  window.survey = () => {
    const elements = [document.documentElement, document.body, ...document.body.querySelectorAll("*")];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const range = document.createRange(), words = new Map();
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (!node.data.trim() || getComputedStyle(node.parentElement).visibility !== "visible") continue;
      words.set(node, [...node.data.matchAll(/\S+/g)].map((word) => {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return { box: scaled(range.getBoundingClientRect()), text: word[0] };
      }));
    }
    return { elements: new Map(elements.map((element) => [element, describe(element)])), words };
  };

  // Each element and word, with its box before and after. A box is null where the thing does not show.
  window.compareSurveys = (before, after, rewritten) => {
    const both = (part) => [...new Set([...before[part].keys(), ...after[part].keys()])]
      .map((key) => [key, before[part].get(key), after[part].get(key)]);
    const elements = both("elements").filter(([, was, now]) => was?.box || now?.box).map(([element, was, now]) => ({
      was: was?.box ?? null,
      now: now?.box ?? null,
      picture: (was ?? now).picture,
      called: [...new Set([was, now].map((state) => state ? `${state.text.slice(0, 200)} ${state.names}` : ""))].join(" "),
      text: was && now && was.text.length < 3000 && rewritten.some((node) => element.contains(node))
        ? [was.text, now.text] : null,
      styles: was && now
        ? [...STYLES, ...SIZES].map((name, index) => [name, was.styles[index], now.styles[index]])
          .filter(([, from, to]) => from !== to)
        : [],
    }));
    const words = both("words").flatMap(([, was = [], now = []]) =>
      (was.length > now.length ? was : now).map((_, index) =>
        [was[index]?.box ?? null, now[index]?.box ?? null, was[index]?.text !== now[index]?.text]));
    return { elements, words: words.filter(([was, now]) => was || now) };
  };
})();
