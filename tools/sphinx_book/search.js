// Changes to Sphinx's search, for the search page alone. search.py puts DEFINITIONS above this.

const ABBREVIATIONS = {
  thm: "theorem",
  lem: "lemma",
  prop: "proposition",
  cor: "corollary",
  def: "definition",
  ex: "exercise",
};
const WORDS_BEFORE = 15;
const WORDS_IN_ALL = 45;

// A name without what varies in typing it: capitals, accents, punctuation, plurals and -ize.
function plain(name) {
  const letters = name
    .toLowerCase()
    .normalize("NFD")
    .replace(/\p{Mark}|['’]s\b/gu, "");
  const words = letters.replaceAll("iz", "is").match(/[\p{Letter}_][\p{Letter}\d_]*|\d+/gu) ?? [];
  return words
    .filter((word) => word !== "the")
    .map((word) =>
      Object.hasOwn(ABBREVIATIONS, word) ? ABBREVIATIONS[word] : word.replace(/(?<=..)s$/, ""),
    )
    .join(" ");
}

function definitionsOf(query) {
  const named = (text) =>
    DEFINITIONS.filter(([names]) => names.some((name) => plain(name) === plain(text)));
  const exact = named(query);
  // "Theorem 3.3" finds Lemma 3.3.
  const number = query.match(/^\s*(?:thm|theorem|lem|prop|cor|def)[a-z.]*\s*(\d+\.\d+)/i);
  return !exact.length && number ? named(number[1]) : exact;
}

// A result as Sphinx lists it. Its title is HTML, and so are the index's titles.
function asResult([, page, anchor, heading]) {
  const { docnames, titles, filenames } = Search._index;
  const file = docnames.indexOf(page);
  const escaped = Object.assign(document.createElement("span"), { textContent: heading }).innerHTML;
  const isWholePage = !heading || plain(heading) === plain(titles[file]);
  return [
    page,
    isWholePage ? titles[file] : `${titles[file]} > ${escaped}`,
    anchor && `#${anchor}`,
    null,
    100,
    filenames[file],
  ];
}

const sphinxResults = Search._performSearch;
Search._performSearch = (query, ...terms) => {
  const first = definitionsOf(query).map(asResult);
  const rest = sphinxResults(query, ...terms).filter(
    (result) => !first.some(([page, , anchor]) => page === result[0] && anchor === result[2]),
  );
  return [...rest, ...first.reverse()]; // Sphinx shows the last one first.
};

// The words of a passage as strings, each with the space after it, and its formulas as elements.
function pieces(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.match(/\S+\s*|\s+/g) ?? [];
  if (node.matches?.(".math")) return [node];
  if (node.matches?.("br")) return [" "];
  const inner = [...node.childNodes].flatMap(pieces);
  return node.matches?.("p, td, th") ? [...inner, " "] : inner;
}

// The passages of a page, or of the part of it that an anchor names.
function passages(html, anchor) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const node of page.querySelectorAll(
    ".headerlink, .notebook-buttons, .install-note, summary, pacbayes-explorer",
  ))
    node.remove();
  const target = page.getElementById(anchor.slice(1)) ?? page.querySelector("article");
  if (target.matches("p, .statement")) return [pieces(target)];
  const part = target.matches("dt")
    ? target.nextElementSibling
    : target.closest("section, article");
  return [...part.querySelectorAll("p:not(tr p), tr, pre")].map(pieces);
}

// A snippet comes from the passage with the most search words. Its formulas are whole, and typeset.
Search.makeSearchSummary = (html, keywords, anchor) => {
  // A stem such as "entropi" is not always the start of its word.
  const stems = [...keywords].map((stem) => stem.replace(/(?<=...)i$/, ""));
  const has = (piece, stem) => typeof piece === "string" && piece.toLowerCase().includes(stem);
  const score = (passage) =>
    stems.filter((stem) => passage.some((piece) => has(piece, stem))).length;
  const passage = passages(html, anchor).reduce(
    (best, next) => (!best.length || score(next) > score(best) ? next : best),
    [],
  );
  const hit = passage.findIndex((piece) => stems.some((stem) => has(piece, stem)));
  const start = Math.max(0, hit - WORDS_BEFORE);
  const end = start + WORDS_IN_ALL;

  const snippet = Object.assign(document.createElement("p"), { className: "context" });
  snippet.append(
    start ? "… " : "",
    ...passage.slice(start, end).map(inline),
    end < passage.length ? "…" : "",
  );
  snippet.normalize();
  typesetting = typesetting
    .then(() => MathJax.typesetPromise([snippet]))
    .then(() => snippet.classList.add("typeset"));
  return snippet;
};

// Each piece of a snippet as it is shown: a displayed formula is set in the line, without its
// number.
function inline(piece) {
  if (typeof piece === "string") return piece;
  const tex = piece.textContent
    .trim()
    .slice(2, -2)
    .replace(/\\tag\{.*?\}/g, "");
  return Object.assign(document.createElement("span"), {
    className: "math nohighlight",
    textContent: `\\(${tex}\\)`,
  });
}

// MathJax must have started, and does one job at a time.
let typesetting = new Promise((loaded) => addEventListener("load", loaded)).then(
  () => MathJax.startup.promise,
);
