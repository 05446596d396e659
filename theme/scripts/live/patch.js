// Applies to the open page only what changed between two versions from the server, so that all
// that scripts have added, wrapped or focused stays.

import { groupBy } from "../data/group.js";

/** Notes a tree as the server sent it: each node, with its text or its attributes and children. */
export function remember(node) {
  return {
    node,
    keys: keysOf(childrenOf(node)),
    text: node.nodeValue,
    attributes: attributesOf(node),
    children: childrenOf(node).map(remember),
  };
}

/** Changes the remembered nodes to match `fresh`, and remembers that. */
export function patch(known, fresh) {
  const { node } = known;
  if (known.text !== fresh.nodeValue) node.nodeValue = known.text = fresh.nodeValue;
  const attributes = attributesOf(fresh);
  for (const name of Object.keys({ ...known.attributes, ...attributes })) {
    if (!(name in attributes)) node.removeAttribute(name);
    else if (attributes[name] !== known.attributes[name]) node.setAttribute(name, attributes[name]);
  }
  known.attributes = attributes;
  patchChildren(known, childrenOf(fresh));
}

function patchChildren(known, freshChildren) {
  const parent = known.node;
  const unused = groupBy(known.children.keys(), (position) => known.keys[position]);
  for (const positions of unused.values()) positions.reverse();
  const keys = keysOf(freshChildren);
  let [previous, reached] = [null, -1];
  const children = freshChildren.map((fresh, i) => {
    const position = unused.get(keys[i])?.pop();
    const child = known.children[position] ?? remember(document.importNode(fresh, true));
    if (position !== undefined) patch(child, fresh);
    const node = position === undefined ? child.node : outermost(child.node, parent);
    if (position > reached) reached = position;
    else if (node) parent.insertBefore(node, previous ? after(previous) : parent.firstChild);
    previous = node ?? previous;
    return child;
  });
  for (const position of [...unused.values()].flat()) known.children[position].node.remove();
  Object.assign(known, { children, keys });
}

/** What follows a node and the tools that a script has put below it. */
function after({ nextSibling: next }) {
  return next?.matches?.(".sg-table-tools") ? next.nextSibling : next;
}

/** The node or the wrapper that a script gave it, or nothing if a script has taken it out. */
function outermost(node, parent) {
  while (node && node.parentNode !== parent) node = node.parentNode;
  return node;
}

/**
 * Siblings with the same key stand for each other, in their order. Text and paragraphs are known
 * by what they follow, so that a new one never makes a plot or a table change its place.
 */
function keysOf(nodes) {
  let [landmark, element] = ["", ""];
  return nodes.map((node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return `${node.nodeName} after ${element}`;
    const key = `${node.nodeName} ${node.id} ${node.classList[0] ?? ""}`;
    if (node.matches("p, ul, ol")) return (element = `${key} after ${landmark}`);
    return (element = landmark = key);
  });
}

function attributesOf(node) {
  return Object.fromEntries(Array.from(node.attributes ?? [], ({ name, value }) => [name, value]));
}

// What `noscript` holds is text in the open page, and elements in a parsed one.
function childrenOf(node) {
  return node.nodeName === "NOSCRIPT" ? [] : [...node.childNodes];
}
