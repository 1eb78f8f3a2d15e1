// Fits formulas to a narrow column, which MathJax 3 cannot do. This rearranges what MathJax has
// drawn, so nothing is typeset twice, and the MathML that a screen reader gets is left whole.
const SMALLEST = 0.8; // A formula that is too wide even at this scale scrolls.
const BARELY_SMALLER = 0.92; // One that fits at this scale is not broken.
const RELATION = 3; // The penalty for a break before one.
const [OPENING, CLOSING] = ["([{⟨⌊⌈", ")]}⟩⌋⌉"];
const [IMPLICATIONS, RELATIONS, SUMS, PRODUCTS] = ["⇒⇔⟹⟺", "=<>≤≥≠≈∝←→↦⊂⊆", "+−±", "×⋅"];

/** The character that an operator shows, at any size and with any script. Its class names it. */
function symbol(atom) {
  while (atom?.matches("mjx-msub, mjx-msup, mjx-msubsup, mjx-texatom:has(> :only-child)"))
    atom = atom.firstElementChild;
  const glyph = atom?.matches("mjx-mo") && atom.querySelector(":scope > mjx-c");
  return glyph
    ? String.fromCodePoint(parseInt(glyph.className.match(/mjx-c(\w+)/)[1], 16))
    : "none";
}

const isQuad = (atom) =>
  parseFloat(atom.querySelector(":scope:is(mjx-mstyle) > mjx-mspace")?.style.width) >= 1;

/** How bad it is to break a line between two atoms, from 0 to 9, or Infinity where it is wrong. */
function penalty(before, after) {
  if (isQuad(after)) return Infinity;
  if (isQuad(before)) return 0;
  if (IMPLICATIONS.includes(symbol(after))) return 1;
  if (symbol(before) === ":") return 2;
  if (RELATIONS.includes(symbol(after))) return RELATION;
  if (",;".includes(symbol(before))) return 2;
  // TeX puts a medium space before a binary operator, but not before a sign.
  if (after.getAttribute("space") === "3" && SUMS.includes(symbol(after))) return 4;
  if (PRODUCTS.includes(symbol(after))) return 5;
  return Infinity;
}

/** Nested boxes that wrap, with the best breaks outermost. Those inside brackets come last. */
function divide(atoms) {
  if (atoms.length === 1 && atoms[0].matches("mjx-mtable")) return divideRows(atoms[0]);
  let depth = 0;
  const penalties = atoms.map((atom, i) => {
    const here = i ? 10 * depth + penalty(atoms[i - 1], atom) : Infinity;
    depth += OPENING.includes(symbol(atom)) - CLOSING.includes(symbol(atom));
    return here;
  });
  const least = Math.min(...penalties);
  if (least === Infinity) return span("", atoms);
  const starts = [0, ...penalties.flatMap((value, i) => (value === least ? [i] : []))];
  const parts = starts.map((start, i) => divide(atoms.slice(start, starts[i + 1])));
  parts[1].classList.toggle("right-side", least === RELATION);
  return span("formula-parts", parts);
}

/** The rows of `aligned` or `gathered` lose their columns, and each wraps by itself. */
function divideRows(table) {
  const rows = [...table.querySelector("mjx-itable").children].map((row) => {
    const cells = [...row.children].map((cell) =>
      [...cell.children].filter((atom) => atom.matches("[space], :not(:empty)")),
    );
    const parts = divide(cells.flat());
    const line = parts.matches(".formula-parts") ? parts : span("formula-parts", [parts]);
    line.classList.toggle("continued", cells[0].length === 0);
    return line;
  });
  return span("formula-rows", rows);
}

/** The scale at which a formula would fill its room, which it shares with any comma after it. */
function scaleToFit(box) {
  const comma = box.parentElement.matches(".unbroken")
    ? box.parentElement.offsetWidth - box.offsetWidth
    : 0;
  const room = box.matches("div")
    ? box.querySelector("mjx-container")
    : box.closest("p, td, th, li, dd, div");
  return (room.clientWidth + 1 - comma) / box.querySelector("mjx-math").scrollWidth;
}

const wholeFormulas = new Map(); // By their boxes, those that a fitted copy stands in for.

function restoreFormulas(root) {
  for (const box of root.querySelectorAll(".math.narrow")) {
    box.querySelector("mjx-math").replaceWith(wholeFormulas.get(box));
    box.classList.remove("narrow");
  }
}

// Each step measures every formula before it changes any, so that the page is laid out once a step.
function fitFormulas(root) {
  const boxes = [...root.querySelectorAll(".math:has(mjx-math)")].filter(
    (box) => box.clientWidth && scaleToFit(box) < 1,
  );
  for (const box of boxes) {
    const whole = box.querySelector("mjx-math");
    wholeFormulas.set(box, whole);
    whole.replaceWith(whole.cloneNode(true));
    box.classList.add("narrow");
  }
  for (const box of boxes.filter((box) => scaleToFit(box) < BARELY_SMALLER)) {
    const math = box.querySelector("mjx-math");
    math.classList.add("divided");
    math.replaceChildren(divide([...math.children]));
  }
  // A right side that needs several lines anyway starts beside the left side.
  const sides = [...root.querySelectorAll(".formula-parts.right-side")];
  for (const side of sides.filter(
    (side) => side.lastChild.offsetTop >= side.firstChild.offsetTop + side.firstChild.offsetHeight,
  )) {
    side.style.display = "contents";
  }
  for (const [box, scale] of boxes.map((box) => [box, scaleToFit(box)])) {
    if (scale < 1) {
      box.querySelector("mjx-math").style.fontSize = `${Math.max(SMALLEST, scale - 0.015)}em`;
    }
  }
}
