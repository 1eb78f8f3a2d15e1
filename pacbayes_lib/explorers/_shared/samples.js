// One task: its true labels, its points, and what is predicted from them.

/**
 * `sample` comes from samples.py. Without a `prior`, the two sets are a training and a test set.
 */
function drawPredictions(plot, sample, split, xs, posterior, prior) {
  plot.axes({ x: [-2.05, 2.05], y: [-0.14, 1.14] });
  const edges = [-2, ...sample.changes.flatMap((cell) => [cell / 125 - 2, cell / 125 - 2]), 2];
  plot.line(
    edges,
    edges.map((_, i) => (1 + sample.first * (-1) ** (i >> 1)) / 2),
    "truth",
    { label: "true label", opacity: 0.6 },
  );
  if (prior) {
    plot.area(xs, prior, "prior", { opacity: 0.12 });
    plot.line(xs, prior, "prior", { label: "prior; ○ prior set" });
  }
  plot.line(xs, posterior, "posterior", {
    label: prior ? "posterior; ● risk set" : "classifier; ○ training set, ● test set",
  });
  sample.x.forEach((x, i) => {
    plot.dot(x, 0.5 + 0.58 * sample.y[i], i < split ? "truth" : "posterior", {
      hollow: i < split,
      radius: i < split ? 3.5 : 2.5,
    });
  });
}
