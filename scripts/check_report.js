// The text within the elements that match `selector` which is clipped, overlaps other text, or is too small.
// What can be reached by scrolling its own table or figure is not clipped, but the page must not scroll sideways.
selector => {
  const SLACK = 1, SMALLEST_TYPE = 9;
  const faults = new Set();
  const quoted = line => JSON.stringify(line.text.slice(0, 60));

  const styles = new Map();
  const styleOf = element => styles.get(element) ?? styles.set(element, getComputedStyle(element)).get(element);
  const scrolls = element => element instanceof HTMLElement && /auto|scroll/.test(styleOf(element).overflow);

  // Each line of text, with its box. A font's box has room above and below its letters, which is taken off.
  const lines = [], range = document.createRange();
  for (const root of document.querySelectorAll(selector)) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      const text = node.data.trim(), element = node.parentElement;
      const group = element.closest("g"); // in SVG, even hidden text has a box
      if (!text || (group && styleOf(group).display === "none")) continue;
      range.selectNodeContents(node);
      const turned = element.matches("text[transform]");
      for (const { left, right, top, bottom, width, height } of range.getClientRects()) {
        const [x, y] = turned ? [0.1 * width, 0] : [0, 0.1 * height];
        if (width && height) lines.push({ text, node, element, left: left + x, right: right - x, top: top + y, bottom: bottom - y });
      }
    }
  }

  const within = (line, box) =>
    line.left >= box.left - SLACK && line.right <= box.right + SLACK &&
    line.top >= box.top - SLACK && line.bottom <= box.bottom + SLACK;

  function roomOf(element) {
    const box = element.getBoundingClientRect();
    if (!scrolls(element)) return box;
    const left = box.left - element.scrollLeft, top = box.top - element.scrollTop;
    return { left, top, right: left + element.scrollWidth, bottom: top + element.scrollHeight };
  }

  // Lines are compared with those that scroll along with them, and with others only where they now show.
  const layers = new Map([[document.body, []]]);
  const page = { left: -scrollX, right: document.documentElement.clientWidth - scrollX, top: -scrollY, bottom: Infinity };
  for (const line of lines) {
    const scale = line.element.getScreenCTM ? Math.hypot(line.element.getScreenCTM().a, line.element.getScreenCTM().b) : 1;
    if (parseFloat(styleOf(line.element).fontSize) * scale < SMALLEST_TYPE) faults.add(`too small: ${quoted(line)}`);
    let scroller;
    for (let outer = line.element; outer !== document.body && !scroller; outer = outer.parentElement) {
      const confines = outer.matches("svg, td, th") || (outer instanceof HTMLElement && styleOf(outer).overflow !== "visible");
      if (confines && !within(line, roomOf(outer))) faults.add(`clipped: ${quoted(line)}`);
      if (scrolls(outer)) scroller = outer;
    }
    if (!scroller && !within(line, page)) faults.add(`off the page: ${quoted(line)}`);
    if (scroller) (layers.get(scroller) ?? layers.set(scroller, []).get(scroller)).push(line);
    if (!scroller || within(line, scroller.getBoundingClientRect())) layers.get(document.body).push(line);
  }

  for (const layer of layers.values()) {
    layer.sort((one, other) => one.top - other.top);
    layer.forEach((line, place) => {
      for (let next = place + 1; layer[next]?.top < line.bottom - SLACK; next++) {
        const other = layer[next], shared = Math.min(line.right, other.right) - Math.max(line.left, other.left);
        if (shared > SLACK && other.node !== line.node) faults.add(`overlapping: ${quoted(line)} and ${quoted(other)}`);
      }
    });
  }
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.add("the page scrolls sideways");
  return [...faults];
}
