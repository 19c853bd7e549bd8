"use strict";
// Building blocks for every page. Text only ever becomes text nodes, so no name can run as code.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      node.addEventListener(name.slice(2), value);
    } else {
      node.setAttribute(name, value);
    }
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function pageData(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

const withThousands = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
const withThreeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 }).format;
const formatFigure = (value) => (value >= 1000 ? withThousands : withThreeDigits)(value);
