// What a designer would reject in the rendered page: text that leaves its box, or lies on other text.
() => {
  const faults = [], lines = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, text = node.data.trim();
    if (!text) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const size = parseFloat(getComputedStyle(node.parentElement).fontSize);
    for (const rect of range.getClientRects()) {
      // A font's own line box is taller than its ink.
      const middle = (rect.top + rect.bottom) / 2;
      const line = { text, left: rect.left, right: rect.right, top: middle - size * 0.45, bottom: middle + size * 0.45 };
      for (let parent = node.parentElement; parent; parent = parent.parentElement) {
        const box = parent.getBoundingClientRect();
        if (line.left < box.left - 1 || line.right > box.right + 1 || line.top < box.top - 1 || line.bottom > box.bottom + 1) {
          faults.push(`"${text}" leaves ${parent.localName}.${parent.className}`);
          break;
        }
      }
      for (const other of lines)
        if (line.left < other.right - 1 && other.left < line.right - 1 && line.top < other.bottom && other.top < line.bottom)
          faults.push(`"${text}" lies on "${other.text}"`);
      lines.push(line);
    }
  }
  for (const card of document.querySelectorAll(".card, main, header"))
    if (card.scrollHeight > card.clientHeight + 1 || card.scrollWidth > card.clientWidth + 1)
      faults.push(`${card.localName}.${card.className} overflows`);
  return faults;
}
