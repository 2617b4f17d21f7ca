"""Finding the words of a page that a reader cannot see whole."""

_FIND = """selector => [...document.querySelectorAll(selector)].filter(holder => {
    if (!holder.checkVisibility()) return false;
    const words = document.createRange();
    words.selectNodeContents(holder);
    const frames = [holder.getBoundingClientRect(), new DOMRect(0, -1e9, innerWidth, 2e9)];
    const spills = (box, frame) => box.left < frame.left - 1 || box.right > frame.right + 1;
    const clips = part => getComputedStyle(part).overflow !== "visible"
        && (part.scrollWidth > part.clientWidth || part.scrollHeight > part.clientHeight);
    return [...words.getClientRects()].some(box => box.width && frames.some(frame => spills(box, frame)))
        || [holder, ...holder.querySelectorAll("*")].some(clips) || holder.textContent.includes("…");
}).map(holder => holder.textContent.trim())"""
A4_WITHIN_MARGINS = 703


def cut_text(page, selector="th, td, p, h2, svg text"):
    """What is cut, by each screen's width and on paper."""
    found = {}
    for media, width in (("screen", 390), ("screen", 720), ("screen", 1280), ("print", A4_WITHIN_MARGINS)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        found[media, width] = page.evaluate(_FIND, selector)
    return {where: texts for where, texts in found.items() if texts}
