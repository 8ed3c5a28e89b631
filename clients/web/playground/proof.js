// Renders a proof as a collapsible tree. Each branch is rendered when it is first expanded, so the
// cost depends only on the visible nodes.
import { formatCount, createElement } from "./dom.js";
import { renderLocation, renderTerm } from "./terms.js";

/** @import { Proof } from "../wire.js" */

const MAX_AUTO_EXPANDED_NODES = 40;
const MAX_NODES_PER_BATCH = 200;

/**
 * @param {Proof[]} nodes
 * @param {{remaining: number}} budget The number of nodes that may still be expanded automatically.
 * @returns {HTMLElement[]}
 */
function renderItems(nodes, budget = { remaining: MAX_AUTO_EXPANDED_NODES }) {
  budget.remaining -= nodes.length;
  const items = nodes.slice(0, MAX_NODES_PER_BATCH).map((node) => {
    const label = [renderTerm(node.goal ?? node.predicate ?? "…"), renderLocation(node)];
    if (node.children.length === 0) return createElement("li", { className: "leaf" }, ...label);
    return createElement(
      "li",
      {},
      renderBranch(label, node.children, budget.remaining > 0, budget),
    );
  });
  const remainingNodes = nodes.slice(MAX_NODES_PER_BATCH);
  if (remainingNodes.length === 0) return items;
  const onclick = () => showMoreItem.replaceWith(...renderItems(remainingNodes));
  const label = formatCount(remainingNodes.length, "more goal");
  const showMoreItem = createElement(
    "li",
    {},
    createElement("button", { className: "link", onclick }, label),
  );
  return [...items, showMoreItem];
}

/**
 * @param {(Node | string)[]} label
 * @param {Proof[]} nodes
 * @param {boolean} open
 * @param {{remaining: number}} [budget]
 */
function renderBranch(label, nodes, open, budget) {
  const list = createElement("ul", {}, ...(open ? renderItems(nodes, budget) : []));
  const ontoggle = () => list.hasChildNodes() || list.append(...renderItems(nodes));
  return createElement("details", { open, ontoggle }, createElement("summary", {}, ...label), list);
}

/**
 * @param {Proof} proof The root node is the query, and is not shown.
 * @param {boolean} open
 */
export function renderProof(proof, open) {
  const nodes = proof.children.length > 0 ? proof.children : [proof];
  return Object.assign(renderBranch(["Proof"], nodes, open), { className: "proof" });
}
