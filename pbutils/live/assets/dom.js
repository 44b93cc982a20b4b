// Building elements. Labels go in as text nodes, so they can never become markup.

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Each figure carries its own copy of this script, so the counter lives on the page.
const uniqueId = () => `pb-${(globalThis.pbLiveIds = (globalThis.pbLiveIds ?? 0) + 1)}-`;
