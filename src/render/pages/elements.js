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
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

const div = (kind, ...children) => html("div", { class: kind }, ...children);
const actionButton = (label, onclick) => html("button", { type: "button", onclick }, label);

// Markup from render/chart, which has escaped the text in it.
function parseSvg(markup) {
  return new DOMParser().parseFromString(markup, "text/html").querySelector("svg");
}

function pageData(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

const quietText = (text) => html("p", { class: "quiet" }, text);
const alarmText = (text) => html("p", { class: "alarm" }, text);

// A row of headline figures. Each fact is a term followed by its values.
function factList(facts) {
  const fact = ([term, ...values]) =>
    html("div", {}, html("dt", {}, term), ...values.map((value) => html("dd", {}, value)));
  return html("dl", { class: "facts" }, facts.filter(Boolean).map(fact));
}

const withThousands = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
const withThreeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 }).format;
const formatFigure = (value) => (value >= 1000 ? withThousands : withThreeDigits)(value);
