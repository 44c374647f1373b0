// Views describe the page with `h`, and `render` makes the document match. No string is parsed as markup.

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap(); // the description that each node was last made to match

/**
 * `h("a", { href, onclick, "--line": colour }, "text", child)`. Falsy children leave no trace.
 * A `key` keeps a child's element, and so its focus, when it moves among its siblings.
 */
export function h(tag, properties = {}, ...children) {
  const described = children.flatMap((child, place) =>
    [child]
      .flat(Infinity)
      .filter(Boolean)
      .map((one, within) => {
        const node = typeof one === "object" ? one : { text: String(one) };
        return { ...node, identity: `${node.tag} ${node.properties?.key ?? `${place}.${within}`}` };
      }),
  );
  return { tag, properties, children: described };
}

/** If the focused control goes, the one that takes its place among those of its `data-peer` has the focus. */
export function render(root, ...children) {
  const focused = document.activeElement;
  const peer = focused?.dataset.peer;
  const peers = () => [...root.querySelectorAll("[data-peer]")].filter((other) => other.dataset.peer === peer);
  const place = peer ? peers().indexOf(focused) : -1;
  patchChildren(root, h("div", {}, ...children).children);
  if (focused === document.body || document.activeElement !== document.body) return;
  const heir = focused.isConnected ? focused : (peers()[place] ?? peers().at(-1) ?? root.querySelector("main"));
  heir?.focus({ preventScroll: true });
}

function patchChildren(parent, children) {
  const wanted = new Set(children.map((child) => child.identity));
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const identity = drawn.get(node)?.identity;
    if (wanted.has(identity) && !kept.has(identity)) kept.set(identity, node);
    else node.remove();
  }
  children.forEach((child, place) => {
    const node = kept.get(child.identity) ?? create(child, parent);
    kept.delete(child.identity);
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
    patch(node, child);
  });
  for (const node of kept.values()) node.remove();
}

function create({ tag }, parent) {
  if (!tag) return document.createTextNode("");
  return document.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
}

function patch(node, description) {
  const before = drawn.get(node)?.properties;
  drawn.set(node, description);
  if (!description.tag) {
    if (node.data !== description.text) node.data = description.text;
    return;
  }
  const { key, value, checked, modal, created, ...properties } = description.properties;
  for (const name of Object.keys({ ...before, ...properties })) {
    const isSpecial = name in description.properties && !(name in properties);
    if (!isSpecial && properties[name] !== before?.[name]) setProperty(node, name, properties[name]);
  }
  patchChildren(node, description.children);
  // A menu or a switch always shows the state. A text box keeps what is being typed until the state changes.
  if (value !== undefined && (value !== before?.value || node.localName === "select")) node.value = value;
  if (checked !== undefined) node.checked = checked;
  if (modal !== undefined && modal !== node.open) node[modal ? "showModal" : "close"]();
  if (!before) created?.(node);
}

function setProperty(element, name, value) {
  const isAria = name.startsWith("aria-");
  if (name.startsWith("on")) element.addEventListener(name.slice(2), dispatch);
  else if (name.startsWith("--")) element.style.setProperty(name, value ?? "");
  else if (value == null || (value === false && !isAria)) element.removeAttribute(name);
  else element.setAttribute(name, value === true && !isAria ? "" : value);
}

function dispatch(event) {
  drawn.get(event.currentTarget).properties[`on${event.type}`]?.(event);
}
