// Draws the state machine, and highlights the current state and its incoming and outgoing edges.
import { STATES } from "./states.js";

/** @import { State } from "./states.js" */

const BOX_HEIGHT = 42;
// The gap between an arrow's end and the state's box.
const ARROW_MARGIN = 3;
// The sideways offset of each of the two opposite edges between a pair of states.
const PARALLEL_EDGE_OFFSET = 6;

// SVG paths of the edges that are not straight lines. "*" is any state except End and Halt.
/** @type {Record<string, string>} */
const CUSTOM_EDGE_PATHS = {
  "GoalSelection GoalSelection": "M326 110 C320 82 350 82 343 109",
  "Exception Exception": "M146 198 C152 170 122 170 129 197",
  "RuleExecution Exception":
    "M516 46 H524 Q534 46 534 56 V254 Q534 264 524 264 H175 Q165 264 165 254 V246",
  "* Halt": "M44 156 V198",
};

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function createSvgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * @param {string[]} lines
 * @param {{x: number, y: number}} centre
 */
function renderLabel(lines, { x, y }) {
  const top = y - 7.5 * (lines.length - 1);
  return lines.map((line, index) => createSvgElement("text", { x, y: top + 15 * index }, line));
}

/**
 * Returns the SVG path from the border of the box `from` to the border of the box `to`.
 * @param {State} from
 * @param {State} to
 * @param {number} offset The sideways distance from the line between the centres.
 */
function getStraightPath(from, to, offset) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const [offsetX, offsetY] = [-dy * offset, dx * offset];
  /** @type {(state: State, direction: number) => string} */
  const getBorderPoint = ({ x, y, width }, direction) => {
    const distance = Math.min(
      (width / 2 + ARROW_MARGIN - Math.sign(dx * direction) * offsetX) / Math.abs(dx),
      (BOX_HEIGHT / 2 + ARROW_MARGIN - Math.sign(dy * direction) * offsetY) / Math.abs(dy),
    );
    return `${x + offsetX + dx * direction * distance} ${y + offsetY + dy * direction * distance}`;
  };
  return `M${getBorderPoint(from, 1)} L${getBorderPoint(to, -1)}`;
}

/** @param {string} id */
function renderArrowhead(id) {
  const size = { markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse" };
  const tip = createSvgElement("path", { d: "M0 0 L8 4 L0 8 Z" });
  return createSvgElement("marker", { id, refX: 6.5, refY: 4, orient: "auto", ...size }, tip);
}

export class Diagram {
  #view;
  /** @type {Map<string, SVGElement>} */
  #states = new Map();
  /** @type {Map<string, SVGElement>} */
  #edges = new Map();

  /** @param {SVGSVGElement} view */
  constructor(view) {
    this.#view = view;
    this.#addEdge("* Halt", CUSTOM_EDGE_PATHS["* Halt"]);
    for (const [name, state] of Object.entries(STATES)) {
      const { x, y, width } = state;
      const box = { x: x - width / 2, y: y - BOX_HEIGHT / 2, width, height: BOX_HEIGHT, rx: 10 };
      const label = renderLabel(name.split(/(?=[A-Z])/), state);
      this.#states.set(
        name,
        createSvgElement("g", { "data-state": name }, createSvgElement("rect", box), ...label),
      );
      for (const next of Object.keys(state.edges)) {
        const offset = name in STATES[next].edges ? PARALLEL_EDGE_OFFSET : 0;
        const edge = `${name} ${next}`;
        this.#addEdge(
          edge,
          CUSTOM_EDGE_PATHS[edge] ?? getStraightPath(state, STATES[next], offset),
        );
      }
    }
    view.setAttribute("viewBox", "0 16 546 256");
    view.append(
      ...["arrow", "arrow-outgoing", "arrow-incoming"].map(renderArrowhead),
      createSvgElement(
        "g",
        { class: "annotation" },
        ...renderLabel(["timeout,", "limit, stop"], { x: 44, y: 136 }),
      ),
      ...this.#edges.values(),
      ...this.#states.values(),
    );
  }

  /**
   * @param {string} state
   * @param {string} [from] The previous state, if known.
   */
  highlight(state, from) {
    const incomingEdge =
      from && (this.#edges.get(`${from} ${state}`) ?? this.#edges.get(`* ${state}`));
    for (const [name, node] of this.#states) node.classList.toggle("current", name === state);
    for (const [edge, path] of this.#edges) {
      path.classList.toggle("incoming", path === incomingEdge);
      path.classList.toggle("outgoing", edge.startsWith(`${state} `));
    }
    // Appending it last draws the edge on top of the edges that it crosses.
    if (incomingEdge) this.#view.append(incomingEdge);
    this.#view.ariaLabel = `The state machine, in ${state}`;
  }

  /**
   * @param {string} edge
   * @param {string} path
   */
  #addEdge(edge, path) {
    this.#edges.set(edge, createSvgElement("path", { "data-edge": edge, d: path }));
  }
}
