// The theme leaves its drawers open when a link leads to a place on the same page.
addEventListener("click", ({ target }) =>
  target.closest("dialog[id$='-sidebar-modal'] a[href]")?.closest("dialog").close(),
);

function span(className, children) {
  const node = Object.assign(document.createElement("span"), { className });
  node.append(...children);
  return node;
}

/** Fits what is too wide for the column. Each step changes the widths that the next one finds. */
function fitToColumn(root) {
  restoreFormulas(root);
  fitTables(root);
  fitFormulas(root);
  markScrollers(root);
}

addEventListener("load", async () => {
  await window.MathJax?.startup.promise;
  const article = document.querySelector(".bd-article");
  if (!article) return;
  article.querySelectorAll(".cell_output pre").forEach(markRowNames);
  let width;
  const refit = () => {
    if (width !== article.clientWidth) fitToColumn(article);
    width = article.clientWidth;
  };
  refit();
  new ResizeObserver(() => requestAnimationFrame(refit)).observe(article);
  // A browser may give no size to what is folded away.
  article.addEventListener("toggle", ({ target }) => target.open && fitToColumn(target), true);
});
