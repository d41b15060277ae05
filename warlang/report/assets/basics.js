// What every other script uses.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const between = (from, to, share) => from + (to - from) * share;
const grouped = (number) => number.toLocaleString("en");
const plural = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// As nodes, with what is between backticks as code.
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));

// Scrolls only the pane, and only if it must, because `scrollIntoView` would move the page too.
function reveal(pane, part) {
  const [outer, inner] = [pane.getBoundingClientRect(), part.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.top + pane.clientHeight) {
    pane.scrollTop += inner.top - outer.top - Math.max(pane.clientHeight - inner.height, 0) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.left + pane.clientWidth) {
    pane.scrollLeft += inner.left - outer.left - Math.max(pane.clientWidth - inner.width, 0) / 2;
  }
}

// Words that change as a game plays would make the page jump, so their box grows but never shrinks.
function holdHeight(box) {
  if (box.dataset.width !== String(innerWidth)) box.style.minHeight = "";
  box.dataset.width = innerWidth;
  box.style.minHeight = `${box.getBoundingClientRect().height}px`;
}

// A canvas cannot use the style sheet, so it looks up the theme's colours by their names there.
// Any other name is a colour as CSS writes it.
const darkTheme = matchMedia("(prefers-color-scheme: dark)");
const knownColours = new Map();
darkTheme.addEventListener("change", () => knownColours.clear());

function colour(name) {
  if (!knownColours.has(name)) {
    knownColours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`) || name);
  }
  return knownColours.get(name);
}

// The name of a side's colour.
const hueOf = (scene, side) => scene.sides[side]?.colour ?? "faint";
