// Marks the sides on which a formula, a table or a block of code has more to scroll to.
const SCROLLERS = [
  "div.math > mjx-container",
  ".math.narrow > mjx-container",
  ".pst-scrollable-table-container",
  "pre",
  ".cell_output > .output",
].join(", ");

function markSides(boxes) {
  const hidden = boxes.map((box) => [
    box,
    box.scrollLeft,
    box.scrollWidth - box.clientWidth - box.scrollLeft,
  ]);
  for (const [box, left, right] of hidden) {
    box.classList.toggle("more-left", left > 1);
    box.classList.toggle("more-right", right > 1);
    // A keyboard can scroll only what it can reach.
    if (left + right > 0) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}

function markScrollers(root) {
  markSides([...root.querySelectorAll(SCROLLERS)]);
}

addEventListener(
  "scroll",
  ({ target }) => target.matches?.(SCROLLERS) && markSides([target]),
  true,
);
