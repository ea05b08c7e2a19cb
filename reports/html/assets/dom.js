// Elements are made only here, and text enters them only as text nodes.

// el("button.follow", {title: "...", onclick}, "Follow"). A child that is false or null is left out.
function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const isDrawn = tag === "svg" || tag === "path";
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const percent = (share) => `${100 * share}%`;
const pixelsOf = (box, whole) => (box ? (parseFloat(box.width) / 100) * whole : 0);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// The index of the last item whose `at` is not after the time; -1 if there is none.
function indexAt(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].at <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
