// Builds elements. A string child is always a text node, so stored text is never parsed as markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.quiet", { href, onclick }, "text")`. Children that are null, false or "" are left out. */
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElement(tag), classes, rest);
}

export function svg(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElementNS(SVG, tag), classes, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

function build(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids the style attribute, and allows this.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, rest);
  return element;
}
