// On the static site there is no kernel: the element carries the state, and stands in for the
// model.

const mountedOfKind = {};

/**
 * The name of an explorer's field in the address: theorem4, then theorem4-2 for a second on the
 * page.
 */
function nextKey(kind) {
  const count = (mountedOfKind[kind] ?? 0) + 1;
  mountedOfKind[kind] = count;
  return count === 1 ? kind : `${kind}-${count}`;
}

/**
 * Whether the page was opened by a link to this explorer. After Back or a reload the browser keeps
 * its own place.
 */
function isLinkedTo(key) {
  const keys = [...new URLSearchParams(location.search).keys()].filter((name) =>
    Object.hasOwn(views, name.split("-")[0]),
  );
  return (
    keys.at(-1) === key &&
    !location.hash &&
    performance.getEntriesByType("navigation")[0]?.type === "navigate"
  );
}

function addCopyButton(parent, link) {
  const button = htmlElement(parent, "button", { type: "button", class: "pbx-copy" }, "Copy link");
  const status = htmlElement(parent, "span", { class: "pbx-copied", role: "status" });
  button.addEventListener("click", async () => {
    status.textContent = "";
    try {
      await navigator.clipboard.writeText(link());
      status.textContent = "Link copied.";
    } catch {
      status.textContent = "The browser did not allow copying. Here is the link: ";
      getSelection().selectAllChildren(htmlElement(status, "span", { class: "pbx-link" }, link()));
    }
  });
  return status;
}

class ExplorerElement extends HTMLElement {
  connectedCallback() {
    if (this.classList.contains("pbx")) return;
    const { _setup: setup, ...defaults } = JSON.parse(this.dataset.state);
    const [key, specs] = [nextKey(setup.kind), setup.controls];
    const linked = new URLSearchParams(location.search).get(key);
    let state = { ...defaults };
    let problem;
    try {
      if (linked !== null) state = readState(specs, linked, defaults);
    } catch (error) {
      if (!(error instanceof BadEntry)) throw error;
      problem = error.message;
    }

    const model = {
      get: (name) => (name === "_setup" ? setup : state[name]),
      set: (name, value) => {
        state[name] = value;
      },
      save_changes() {
        const text = stateText(specs, state);
        setField(key, text === stateText(specs, defaults) ? "" : text);
        setText(copied, "");
      },
      on() {},
    };
    const { buttonBox, say, update } = mount(this, model, defaults);
    const copied = addCopyButton(buttonBox, () =>
      addressWith(new Map([[key, stateText(specs, state)]])),
    );
    if (problem) say(`This link cannot be used, so the figure has its starting values. ${problem}`);
    if (isLinkedTo(key)) holdInView(this);
    // A page that the browser kept in memory may come back with its boxes emptied or half typed.
    addEventListener("pageshow", ({ persisted }) => persisted && update());
  }
}

customElements.define("pacbayes-explorer", ExplorerElement);
