// What the reader has chosen, which lives in the URL's fragment: "#kernel=7&instruction=0x0270".
// A page draws both its controls and its data from it, so they agree after Back and after a reload.
// A value is any text that someone typed, so whoever reads it must have a default.

// Safari throws if the history is written more than 100 times in 30 seconds.
const TYPING_PAUSE_MS = 400;
// Marks the entries that were shown before, whose scroll position the browser restores by itself.
const VISITED = "visited";

// Scrolls as little as shows the element, or its start if it is taller than the window.
function bringIntoView(element) {
  element.scrollIntoView({ block: element.getBoundingClientRect().top < 0 ? "start" : "nearest" });
}

class View {
  #choices = new URLSearchParams();
  #anchor = ""; // A part with no value, such as "program", which only says where to scroll.
  #followers = [];
  #typedKey = null; // The key whose typing made the current entry of the history.
  #timer = 0;

  constructor() {
    this.#read();
    addEventListener("popstate", () => {
      this.#stopTyping();
      // A link to a bare anchor changes no choice.
      this.#read(history.state === VISITED ? undefined : this.#choices);
      this.#arrive();
    });
    // By now the page is drawn, and the browser has put back what it remembers of the controls.
    addEventListener("pageshow", () => this.#arrive());
    addEventListener("beforeunload", () => this.#flush());
  }

  get(key) {
    return this.#choices.get(key);
  }

  // Calls `draw(value())` now, and whenever a change of the view gives another value.
  follow(value, draw) {
    let drawn = value();
    draw(drawn);
    this.#followers.push(() => {
      const next = value();
      if (next !== drawn) {
        drawn = next;
        draw(next);
      }
    });
  }

  // Ties a menu or a field to a key. `usual()` is its value if the key has none that it can take.
  // `alsoChanges` are made with each of its own changes.
  bind(control, key, usual = () => control.options?.[0]?.value ?? "", alsoChanges = {}) {
    const show = () => {
      const wanted = this.get(key) ?? usual();
      const isReadable = control.type !== "number" || Number.isFinite(Number(wanted));
      // Setting a field's value moves its caret, so that is done only if it differs.
      if (control.value !== wanted && isReadable) {
        control.value = wanted;
      }
      if (control.value !== wanted) {
        control.value = usual();
      }
    };
    const changes = () => ({ ...alsoChanges, [key]: control.value === usual() ? null : control.value });
    if (control.options) {
      control.addEventListener("change", () => this.go(changes()));
    } else {
      control.addEventListener("input", () => this.#type(key, changes()));
      control.addEventListener("change", () => this.#flush());
    }
    control.setAttribute("autocomplete", "off");
    this.#followers.push(show);
    show();
    return control;
  }

  // Makes the changes, in which null removes a key, as a step that Back undoes.
  go(changes, anchor = "") {
    this.#flush();
    this.#stopTyping();
    const before = this.#fragment();
    this.#choices = this.#changed(changes);
    this.#anchor = anchor;
    this.#write(this.#fragment() === before ? "replaceState" : "pushState");
    this.#draw();
  }

  // The same, and then scrolls to what was chosen. Returns that element, if there is one.
  goAndShow(changes, anchor = "") {
    this.go(changes, anchor);
    return this.#reveal();
  }

  // A link that makes the changes. It takes the keyboard's focus along, as a link to an anchor does.
  link(label, changes, anchor = "") {
    const onclick = (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
        event.preventDefault();
        const target = this.goAndShow(changes, anchor);
        target?.setAttribute("tabindex", -1);
        target?.focus({ preventScroll: true });
      }
    };
    const link = html("a", { onclick }, label);
    // Its address is right for copying, whatever has been chosen since it was drawn.
    const aim = () => link.setAttribute("href", this.#fragment(this.#changed(changes), anchor));
    ["pointerenter", "pointerdown", "focus"].forEach((name) => link.addEventListener(name, aim));
    aim();
    return link;
  }

  // A run of keystrokes in one field is one step, whose address catches up a few times a second.
  #type(key, changes) {
    if (key !== this.#typedKey) {
      this.go(changes);
      this.#typedKey = key;
      return;
    }
    this.#choices = this.#changed(changes);
    this.#timer ||= setTimeout(() => this.#flush(), TYPING_PAUSE_MS);
    this.#draw();
  }

  #flush() {
    if (this.#timer) {
      clearTimeout(this.#timer);
      this.#timer = 0;
      this.#write("replaceState");
    }
  }

  #stopTyping() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#typedKey = null;
  }

  // The keys that change go last, since the last says where to scroll.
  #changed(changes) {
    const choices = new URLSearchParams(this.#choices);
    for (const [key, value] of Object.entries(changes)) {
      choices.delete(key);
      if (value !== null) {
        choices.append(key, value);
      }
    }
    return choices;
  }

  #fragment(choices = this.#choices, anchor = this.#anchor) {
    return `#${[String(choices), anchor].filter(Boolean).join("&")}`;
  }

  // `keptByAnchor` are the choices that stay if the fragment is nothing but an anchor.
  #read(keptByAnchor = "") {
    const parts = location.hash.slice(1).split("&");
    const pairs = parts.filter((part) => part.includes("="));
    this.#anchor = parts.findLast((part) => !part.includes("=")) ?? "";
    this.#choices = new URLSearchParams(this.#anchor && pairs.length === 0 ? keptByAnchor : pairs.join("&"));
  }

  #write(method) {
    const fragment = this.#fragment();
    try {
      history[method](VISITED, "", location.href.split("#")[0] + (fragment === "#" ? "" : fragment));
    } catch {
      // A sandboxed frame may refuse, and so may Safari. The page still works, from its own copy.
    }
  }

  #draw() {
    this.#followers.forEach((follower) => follower());
  }

  #arrive() {
    this.#draw();
    if (history.state !== VISITED) {
      this.#write("replaceState");
      this.#reveal();
    }
  }

  // Scrolls to the anchor, or else to the element whose id is the last key.
  #reveal() {
    const ids = [...this.#choices.keys(), this.#anchor].filter(Boolean);
    const target = ids.map((id) => document.getElementById(id)).findLast((each) => each?.offsetParent);
    if (target) {
      // A filter is of no use without what it lists.
      bringIntoView(target.matches("input") ? target.closest("section") : target);
    }
    return target;
  }
}

const view = new View();
